"""Each rule's prediction for a protocol's conditions, beside what was measured."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.data.export import Exportable, provenance
from kinase_nb.params import RULE_TITLES, TRIAL_MS, HebbParams
from kinase_nb.progress import Progress, meter
from kinase_nb.protocols.conditions import MEASURED, conditions
from kinase_nb.protocols.protocol import Protocol
from kinase_nb.protocols.ready import CONDITIONS, READY
from kinase_nb.recordings import pair
from kinase_nb.recordings.rules import RULES, horizon, params_for, rule_named

# A threshold that floated on the protocol's own activity would cancel what it is meant to show.
_BCM = HebbParams(theta_hz=20)
_EVENTS_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Exportable):
    """What ``predict`` found.

    Attributes
    ----------
    table
        A row for each rule and condition. ``dw`` and ``sd`` are the mean and the spread of the
        runs. ``predicted`` and ``spread`` are the same times the rule's ``scale``, a learning rate
        that gives it the measured changes' root mean square, or else 1 as its largest change.
        ``miss`` marks a prediction more than two error bars off; without them, a wrong sign.
    runs
        Each rule's Δw as (condition, run).
    conditions, protocols
        The arguments of each condition, and its protocol.
    """

    table: pd.DataFrame
    runs: Mapping[str, Array]
    conditions: pd.DataFrame
    protocols: Sequence[Protocol]
    settings: dict[str, Any]

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def _arrays(self) -> dict[str, Any]:
        return dict(self.table.items()) | {f"runs_{name}": x for name, x in self.runs.items()}

    def by_rule(self, column: str) -> Array:
        """A column of ``table`` as (rule, condition), with the rules in the order of ``runs``."""
        return self.table[column].to_numpy().reshape(len(self.runs), -1)

    def describe(self) -> str:
        """The misses of each rule, if there is anything to miss."""
        text = f"Means of {self.settings['runs']:,} runs."
        if "miss" not in self.table:
            return f"{text} Each rule is scaled to its largest change."
        misses = zip(self.runs, self.by_rule("miss").sum(axis=1), strict=True)
        listed = ", ".join(f"{RULE_TITLES[name]} {n}" for name, n in misses)
        how = "by more than two error bars" if "error" in self.table else "in sign"
        return f"{text} Of {len(self.protocols)} measured points, those missed {how}: {listed}."

    def _preview(self) -> tuple[str, pd.DataFrame]:
        first = self.table.columns.get_loc("dw")
        shown = self.table.iloc[: len(self.protocols), 1:first].copy()
        for name, rows in self.table.groupby("rule", sort=False):
            missed = rows["miss"] if "miss" in rows else [False] * len(rows)
            cells = zip(rows["predicted"], rows["spread"], missed, strict=True)
            shown[RULE_TITLES[name]] = [
                f"{x:+z.2f} ± {sd:.2f}{' miss' * miss}" for x, sd, miss in cells
            ]
        return self.describe(), shown


def _totals(
    protocol: Protocol, rules: Mapping[str, Any], seed: int, runs: range, clocks: Array
) -> dict[str, Array]:
    """Each rule's Δw in several runs, which are laid end to end with time for each to fade."""
    span = int(protocol.duration_ms) + 3 * max(map(horizon, rules.values())) + 1000
    stride = span + -span % TRIAL_MS
    pre, post = protocol.draw_many(seed, runs, stride)

    def moments() -> Array:
        return protocol.moments(post, clocks, horizon(rules["kinase"]), stride)

    trains, totals = pair.Pair(pre, post), {}
    for rule, params in rules.items():
        course = pair.changes(trains, rule, params, moments)
        totals[rule] = np.bincount(course["time_ms"] // stride, course["change"], len(runs))
    return totals


def _table(conditions: pd.DataFrame, runs: Mapping[str, Array]) -> pd.DataFrame:
    """All rules at once: the arrays here are (rule, condition)."""
    given = {name: column.to_numpy() for name, column in conditions.items() if name in MEASURED}
    every = np.array([*runs.values()])
    dw, sd = every.mean(axis=2), every.std(axis=2, ddof=1)
    if "change" in given:
        size, wanted = np.linalg.norm(dw, axis=1), np.linalg.norm(given["change"])
    else:
        size, wanted = np.abs(dw).max(axis=1), np.float64(1)
    # Less than 1e-18 is rounding, or what the horizon leaves.
    scale = np.broadcast_to((wanted / np.where(size > 1e-18, size, np.inf))[:, None], dw.shape)
    found = {"dw": dw, "sd": sd, "scale": scale, "predicted": scale * dw, "spread": scale * sd}
    if "error" in given:
        found["miss"] = np.abs(found["predicted"] - given["change"]) > 2 * given["error"]
    elif "change" in given:
        found["miss"] = np.sign(found["predicted"]) != np.sign(given["change"])
    rule, row = np.divmod(np.arange(dw.size), len(conditions))
    repeated = {name: column.array[row] for name, column in conditions.items()}
    columns = {name: x.ravel() for name, x in found.items()}
    return pd.DataFrame({"rule": np.array([*runs])[rule], **repeated, **columns})


def _conditions(protocol: Any, table: Any) -> tuple[str, Callable[..., Protocol], pd.DataFrame]:
    if isinstance(protocol, str):
        protocol = READY[checks.known("ready protocol", protocol, READY)]
    if isinstance(protocol, Protocol):
        name, function, usual = repr(protocol), lambda: protocol, {}
    elif callable(protocol):
        name, function = getattr(protocol, "__name__", repr(protocol)), protocol
        usual = dict(CONDITIONS[name]) if READY.get(name) is protocol else {}
    else:
        raise TypeError(
            f"protocol must be a Protocol, a function that makes one, or a name, got {protocol!r}"
        )
    table = (usual or pd.DataFrame(index=[0])) if table is None else table
    return name, function, conditions(table, function, [x for x in usual if x not in MEASURED])


def predict(
    protocol: Protocol | Callable[..., Protocol] | str = "jang",
    table: Any = None,
    *,
    rules: Sequence[str] | str = RULES,
    params: Mapping[str, Any] | None = None,
    runs: int = 40,
    seed: int = 0,
    progress: Progress = True,
) -> Prediction:
    """Run each rule through each condition, several times with new random spikes.

    Parameters
    ----------
    protocol
        A ``Protocol``, a function that makes one, or the name of a ready one.
    table
        A data frame, a dict of columns or a file, with a row for each condition. Its columns are
        the function's arguments and, optionally, the measured ``change`` (0.5 is +50 %) and its
        ``error``. By default a ready protocol's ``CONDITIONS``.
    params
        For any of the rules, by name. BCM's threshold is 20 Hz unless this says otherwise.
    """
    names = list(dict.fromkeys(map(rule_named, [rules] if isinstance(rules, str) else rules)))
    if not names:
        raise ValueError("rules must name at least one rule")
    given = {"bcm": _BCM} | {rule_named(name): x for name, x in (params or {}).items()}
    chosen = {name: params_for(name, given.get(name)) for name in names}
    if "bcm" in chosen and chosen["bcm"].theta_hz is None:
        raise ValueError("For a protocol, BCM needs a fixed threshold: give HebbParams a theta_hz")
    runs = checks.whole("runs", runs, 2, 100_000)
    label, function, frame = _conditions(protocol, table)
    varied = frame.drop(columns=list(MEASURED), errors="ignore")
    arguments = varied.to_dict("index").values()
    made = [checks.instance("What protocol makes", function(**x), Protocol) for x in arguments]

    found = {name: np.empty((len(made), runs)) for name in names}
    # The clock's phase matters more than all else, so the runs cover it evenly, not by chance.
    clocks = (2 * np.arange(runs) + 1) * TRIAL_MS // (2 * runs)
    with meter(progress, "Protocol") as report:
        for row, each in enumerate(made):
            size = max(1, int(_EVENTS_AT_ONCE / (each.events + 1)))
            for first in range(0, runs, size):
                some = slice(first, first + size)
                batch = range(runs)[some]
                for name, totals in _totals(each, chosen, seed, batch, clocks[some]).items():
                    found[name][row, some] = totals
                report((row + batch.stop / runs) / len(made))
    settings: dict[str, Any] = {"protocol": label, "params": chosen, "runs": runs, "seed": seed}
    if isinstance(protocol, Protocol):
        settings["pieces"] = protocol
    return Prediction(_table(frame, found), found, varied, made, provenance(settings))
