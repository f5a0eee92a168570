"""Δw for all pairs of a recording's units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.backends.memory import require_memory
from kinase_nb.data.export import Exportable, provenance
from kinase_nb.data.reading import read_spikes
from kinase_nb.data.spikes import Spikes
from kinase_nb.params import RULE_TITLES, TRIAL_MS, HebbParams, RuleParams, STDPParams
from kinase_nb.progress import Progress, meter, part
from kinase_nb.recordings import pair
from kinase_nb.recordings.explain import Explanation, explain
from kinase_nb.recordings.jitter import Jitter, against_chance
from kinase_nb.recordings.rules import Moments, RuleName, horizon, params_for, rule_named
from kinase_nb.recordings.totals import Totals


@dataclass(frozen=True, eq=False, repr=False)
class Plasticity(Exportable):
    """What ``plasticity`` found. Each data frame is senders by receivers.

    Attributes
    ----------
    dw
        The summed weight change. On the diagonal stands a unit's synapse onto itself.
    chance, z, p
        With surrogates: their mean Δw; how many standard deviations ``dw`` lies from the mean;
        and the chance that any pair at all would lie so far. A unit with itself is not tested.
    settings
        The rule, its parameters, the seed and the version.
    """

    dw: pd.DataFrame
    chance: pd.DataFrame | None
    z: pd.DataFrame | None
    p: pd.DataFrame | None
    settings: dict[str, Any]
    spikes: Spikes
    params: Any
    _moments: Moments | None

    def _matrices(self) -> dict[str, pd.DataFrame]:
        frames = {"dw": self.dw, "chance": self.chance, "z": self.z, "p": self.p}
        return {name: x for name, x in frames.items() if x is not None}

    def _pairs(self, flat: Array) -> pd.DataFrame:
        rows, columns = np.divmod(flat, self.dw.shape[1])
        ends = {"sender": self.dw.index[rows], "receiver": self.dw.columns[columns]}
        values = {name: x.to_numpy()[rows, columns] for name, x in self._matrices().items()}
        return pd.DataFrame(ends | values)

    def to_frame(self) -> pd.DataFrame:
        """A row for each pair."""
        return self._pairs(np.arange(self.dw.size))

    def _arrays(self) -> dict[str, Any]:
        return {"senders": self.dw.index, "receivers": self.dw.columns, **self._matrices()}

    def largest(self, n: int = 5) -> pd.DataFrame:
        """The pairs of two different units that change most, up or down."""
        size = np.where(_distinct(self.dw), np.abs(self.dw.to_numpy()), -1).ravel()
        n = min(checks.whole("n", n), size.size)
        top = np.sort(np.argpartition(-size, n - 1)[:n])
        top = top[np.argsort(-size[top], kind="stable")]
        return self._pairs(top[size[top] >= 0])

    def significant(self, alpha: float = 0.05) -> pd.DataFrame:
        """The pairs beyond chance, most distant first. By chance, any shows once in 1/alpha."""
        if self.p is None or self.z is None:
            raise ValueError("There is no test of chance; give kn.plasticity surrogates=100")
        least = 1 / (1 + self.settings["surrogates"])
        if checks.number("alpha", alpha, 0, 1) < least - 1e-12:
            raise ValueError(
                f"No p can be below {least:.3g}; use more surrogates for alpha={alpha}"
            )
        found = np.flatnonzero(self.p.to_numpy() <= alpha + 1e-12)
        return self._pairs(found[np.argsort(-np.abs(self.z.to_numpy().ravel()[found]))])

    def _steps(self, unit: Any) -> Array:
        return np.floor(self.spikes.train(unit)).astype(np.int64)

    def explain(self, sender: Any, receiver: Any) -> Explanation:
        """One pair's ``course``, its correlogram, and its rates before the moments of learning."""
        window = self._moments.window if self._moments else TRIAL_MS
        trains = self._steps(sender), self._steps(receiver)
        return explain(self.course(sender, receiver), *trains, window)

    def course(self, sender: Any, receiver: Any) -> pd.DataFrame:
        """One pair over time: what drives each ``change``, and ``dw``, their running sum.

        The kinase rule has a row for each moment of learning, and the others one for each spike.
        """
        trains = pair.Pair(self._steps(sender), self._steps(receiver))

        def moments() -> Array:
            assert self._moments
            if self._moments.given is not None:
                return self._moments.given
            start = int(np.floor(self.spikes.times_ms[:1].min(initial=0)))
            count = (self._moments.last - start) // self._moments.window
            require_memory(f"A course of {count:,} windows", 80 * count)
            return self._moments.between(start, self._moments.last)

        table = pd.DataFrame(pair.changes(trains, self.settings["rule"], self.params, moments))
        table["dw"] = table["change"].cumsum()
        table.attrs = self.settings | {"sender": sender, "receiver": receiver}
        return table

    def describe(self) -> str:
        """The result in a sentence or two."""
        senders, receivers = self.dw.shape
        rule = RULE_TITLES[self.settings["rule"]]
        text = (
            f"Δw by the {rule} rule for {senders:,} × {receivers:,} pairs in {self.spikes.source}."
        )
        if self.p is not None:
            text += (
                f" Beyond chance at p ≤ 0.05, allowing for the number of pairs: "
                f"{len(self.significant()):,}, against {self.settings['surrogates']:,} surrogates."
            )
        return text

    def _preview(self) -> tuple[str, pd.DataFrame]:
        return f"{self.describe()} The largest changes:", self.largest()


def _distinct(frame: pd.DataFrame) -> Array:
    return frame.index.to_numpy()[:, None] != frame.columns.to_numpy()


def plasticity(
    spikes: Any,
    rule: RuleName = "kinase",
    params: RuleParams | STDPParams | HebbParams | None = None,
    *,
    window_ms: int = TRIAL_MS,
    moments_ms: ArrayLike | None = None,
    senders: Any = None,
    receivers: Any = None,
    surrogates: int = 0,
    jitter_ms: int = 1000,
    seed: int = 0,
    backend: BackendName = "auto",
    dtype: DTypeLike | None = None,
    progress: Progress = True,
) -> Plasticity:
    """What a rule would do to a synapse between each two units; learning rate 1, and no bounds.

    Parameters
    ----------
    spikes
        ``Spikes``, or anything that ``read_spikes`` takes and that states its time unit.
    rule
        "kinase" sums (CaP − CaD)·Syn over the moments of learning, with state carried on. Spikes
        do not tell the NMDA current, so calcium is the VGCC term alone. "stdp" sums over all pairs
        of spikes. "hebb" and "bcm" integrate x·y and x·y·(y − θ) of the smoothed rates.
    window_ms, moments_ms
        The kinase rule learns at the end of each whole window, counted from time 0, or else at
        these times. A moment sees the whole milliseconds before it. The other rules have none.
    senders, receivers
        Unit ids; by default all.
    surrogates, jitter_ms, seed
        Compare with so many copies, in which each sender's spikes move together at random within
        each interval of ``jitter_ms``. This tests timing that is finer than the interval. If
        that holds several windows, they move by whole windows.
    """
    name = rule_named(rule)
    params = params_for(name, params)
    horizon(params)
    precision, spikes = checks.precision(dtype), read_spikes(spikes)
    jitter = Jitter.of(surrogates, jitter_ms, window_ms, seed, spikes.times_ms)
    units = pd.Index(spikes.units)
    ends = {
        side: np.arange(len(units)) if given is None else spikes.places(given, f"{side}s")
        for side, given in (("sender", senders), ("receiver", receivers))
    }
    moments = Moments.of(moments_ms, window_ms, spikes.duration_ms) if name == "kinase" else None
    job = Totals(spikes, ends["sender"], ends["receiver"], name, params, moments, jitter, precision)
    engine = job.engine(backend)

    with meter(progress, f"Δw, {RULE_TITLES[name]}") as report:
        theta = params.theta_hz if isinstance(params, HebbParams) and name == "bcm" else 0
        if theta is None:  # a first pass finds each receiver's own threshold
            rates = replace(job, senders=job.senders[:1], jitter=Jitter())
            _, (total, squares) = rates.run(engine, 0, part(report, 0, 1, 3))
            theta, report = squares / np.where(total > 0, total, 1), part(report, 1, 3, 3)
        runs, _ = job.run(engine, theta, report)
        report(1)

    index, columns = (units[places].rename(side) for side, places in ends.items())
    dw = pd.DataFrame(np.array(runs[0]), index, columns, copy=False)
    tests = against_chance(runs, _distinct(dw)) if surrogates else ()
    chance, z, p = [pd.DataFrame(x, index, columns, copy=False) for x in tests] or [None] * 3
    settings: dict[str, Any] = {"rule": name, "params": params}
    if moments and moments.given is not None:
        settings["moments_ms"] = moments.given.tolist()
    settings |= {
        "window_ms": window_ms,
        "surrogates": surrogates,
        "jitter_ms": jitter_ms,
        "seed": seed,
    }
    settings |= {"source": spikes.source, "n_spikes": spikes.n_spikes}
    settings |= {"duration_ms": spikes.duration_ms, "dtype": job.dtype.name}
    return Plasticity(dw, chance, z, p, provenance(settings), spikes, params, moments)
