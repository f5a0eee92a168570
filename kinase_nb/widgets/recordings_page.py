"""The explorers of what the rules do with a recording."""

from collections.abc import Mapping
from typing import Any

import ipywidgets
import numpy as np

import kinase_nb as kn
from kinase_nb.arrays import Array
from kinase_nb.params import RULE_TITLES
from kinase_nb.widgets.common import grid, signed
from kinase_nb.widgets.controls import notches
from kinase_nb.widgets.plots import (
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    YELLOW,
    Axis,
    Mark,
    Panel,
    View,
)
from kinase_nb.widgets.recording_file import Follower, SpikeFile

_MOST_UNITS, _MOST_POINTS = 200, 3000  # that are drawn
_JITTERS = (20, 50, 100, 200, 1000, 2000, 5000)
_QUICK = 1e8  # spikes × units, for which the first picture can have its surrogates
_SENDER, _RECEIVER = Axis.named("Sender", "units"), Axis.named("Receiver", "units")


def _between_units(matrix: Array) -> Array:
    """A unit's synapse onto itself would take up the whole colour scale."""
    return np.where(np.eye(len(matrix)) * (len(matrix) > 1), 0, matrix)


def _drawn(dw: Array) -> Array:
    """The places of the units with the largest changes."""
    size = np.abs(_between_units(dw))
    return np.sort(np.argsort(-np.maximum(size.max(axis=0), size.max(axis=1)))[:_MOST_UNITS])


def _matrix(matrix: Array, drawn: Array, name: str) -> dict[str, Array]:
    return grid(_between_units(matrix[np.ix_(drawn, drawn)]), "receiver", "sender", name)


def _some(result: Any, drawn: Array) -> str:
    return f" The {len(drawn)} units with the largest changes are drawn." * (
        len(drawn) < len(result)
    )


def _jitter_for(spikes: Any) -> int:
    """The usual second, unless the recording is too short for it."""
    span = np.ptp(spikes.times_ms[[0, -1]]) if spikes.n_spikes else 0
    return max(x for x in _JITTERS if x <= np.clip(span / 5, _JITTERS[0], 1000))


def _pair_tables(result: Any, sender: Any, receiver: Any) -> dict[str, Any]:
    why = result.explain(sender, receiver)
    course, seconds = why.course, why.course["time_ms"] / 1000
    even = np.unique(np.linspace(0, len(course) - 1, _MOST_POINTS).astype(int))
    largest = course.loc[course["change"].abs().nlargest(_MOST_POINTS).index]
    chance = [] if result.chance is None else [result.chance.loc[sender, receiver]]
    return {
        "course": {"time_s": seconds.iloc[even], "dw": course["dw"].iloc[even]},
        "chance": {"time_s": [seconds.iloc[-1]] * len(chance), "dw": chance},
        "moments": {"credit": largest["credit"], "error": largest["error"]},
        "window": {"ms": why.before_ms, "sender": why.sender_hz, "receiver": why.receiver_hz},
    }


class PairExplorer(Follower):
    """A click on a matrix, or the two menus, pick the pair that is explained."""

    def __init__(self, source: Any) -> None:
        source = source if isinstance(source, SpikeFile) else SpikeFile(source)
        self._units: list[Any] = []
        controls = {
            "window_ms": notches("Learn every (ms)", 200, [50, 100, 125, 200, 250, 500]),
            "surrogates": notches("Surrogates", 100, [0, 20, 50, 100, 200, 500, 1000]),
            "jitter_ms": notches("Jitter within (ms)", _jitter_for(source.result), _JITTERS),
            "sender": ipywidgets.Dropdown(description="Sender"),
            "receiver": ipywidgets.Dropdown(description="Receiver"),
        }
        picked = Mark("dots", "picked", "receiver", "sender", "picked", GREEN, width=1, hover=False)
        found = Mark(
            "dots", "found", "receiver", "sender", "p ≤ 0.05", YELLOW, width=0.7, hover=False
        )
        dw = Mark("image", "dw", "receiver", "sender", z="dw")
        z = Mark("image", "z", "receiver", "sender", z="z")
        course = [
            Mark("line", "course", "time_s", "dw", "summed so far", GREEN),
            Mark("dots", "chance", "time_s", "dw", "surrogates' mean", GREY, width=0.9),
        ]
        moments = [Mark("dots", "moments", "credit", "error", color=PURPLE, width=0.35)]
        window = [
            Mark("steps", "window", "ms", "sender", "sender", PURPLE),
            Mark("steps", "window", "ms", "receiver", "receiver", ORANGE),
        ]
        snug, rate = Axis.snug, Axis.snug("Rate (Hz)")
        panels = [
            Panel(
                "Δw; click a pair", _RECEIVER, _SENDER, [dw, picked], snug("Δw", True), self._tap
            ),
            Panel("Against chance", _RECEIVER, _SENDER, [z, found], snug("z", True), self._tap),
            Panel("The pair's Δw", snug("Time (s)", zero=False), snug("Δw", True), course),
            Panel(
                "Each moment of learning",
                snug("Credit, Syn"),
                snug("Error, CaP − CaD", True),
                moments,
            ),
            Panel("Firing before those moments", snug("Time from the moment (ms)"), rate, window),
        ]
        quick = source.result.n_spikes * len(source.result.units) < _QUICK
        preview = {} if quick else {"surrogates": 0}
        how: dict[str, Any] = {"preview": preview, "viewing": ("sender", "receiver"), "waits": True}
        super().__init__(source, kn.plasticity, controls, {}, panels, self._draw, 235, **how)

    def set(self, **values: Any) -> None:
        self._pair(self.result)  # which fills the two menus
        super().set(**values)

    def _follow(self) -> None:
        self._defaults["jitter_ms"] = _jitter_for(self.source.result)
        with self._quietly():
            self.controls["jitter_ms"].value = self._defaults["jitter_ms"]
        super()._follow()

    def _tap(self, x: float, y: float) -> None:
        places = np.clip(np.rint([y, x]).astype(int), 0, len(self._units) - 1)
        self.set(sender=self._units[places[0]], receiver=self._units[places[1]])

    def _pair(self, result: Any) -> tuple[Any, Any]:
        """As the menus say; for another recording, the pair that changes most."""
        menus, units = (self.controls["sender"], self.controls["receiver"]), result.spikes.units
        if [x for _, x in menus[0].options] != units or menus[0].value is None:
            top = result.largest(1)
            pair = [top[x].tolist()[0] for x in ("sender", "receiver")] if len(top) else units * 2
            with self._quietly():
                for menu, unit in zip(menus, pair, strict=True):
                    menu.options = [(str(x), x) for x in units]
                    menu.value = unit
            self._defaults |= dict(zip(("sender", "receiver"), pair, strict=True))
        return menus[0].value, menus[1].value

    def _draw(self, result: Any, _: Mapping[str, Any]) -> View:
        sender, receiver = pair = self._pair(result)
        dw = result.dw.to_numpy()
        drawn, tested = _drawn(dw), result.p is not None
        self._units = result.dw.index[drawn].tolist()
        p = result.p.to_numpy()[np.ix_(drawn, drawn)] if tested else np.ones((1, 1))
        found = np.nonzero(p <= 0.05)
        at = [[self._units.index(x)] if set(pair) <= set(self._units) else [] for x in pair]
        tables = {
            "dw": _matrix(dw, drawn, "dw"),
            "z": _matrix(np.nan_to_num(result.z.to_numpy()) if tested else 0 * dw, drawn, "z"),
            "picked": {"sender": at[0], "receiver": at[1]},
            "found": {"sender": found[0], "receiver": found[1]},
            **_pair_tables(result, sender, receiver),
        }
        readout = f"{result.describe()}{_some(dw, drawn)} {sender} → {receiver}: "
        readout += f"Δw = {result.dw.loc[pair]:+.3g}"
        if tested and sender != receiver:
            readout += (
                f", against {result.chance.loc[pair]:+.3g} by chance; p = {result.p.loc[pair]:.2g}"
            )
        renamed = {} if tested else {"Against chance": "Against chance: choose some surrogates"}
        return View(tables, f"{readout}.", renamed, {"units": self._units})


def plasticity(spikes: Any = None) -> PairExplorer:
    """The kinase rule's Δw for all pairs, and why one changed. It can follow a ``spike_file``."""
    return PairExplorer(spikes)


def compare_rules(spikes: Any = None) -> Follower:
    """Four rules on one recording. It can follow a ``spike_file``."""

    def view(table: Any, _: Mapping[str, Any]) -> View:
        units = table["receiver"].unique().tolist()
        matrices = {x: table[x].to_numpy().reshape(len(units), -1) for x in RULE_TITLES}
        drawn = _drawn(matrices["kinase"])
        readout = "A unit's synapse onto itself is left out."
        if len(units) > 2:
            r = table.loc[table["sender"] != table["receiver"], list(RULE_TITLES)].corr()["kinase"]
            listed = (
                f"{RULE_TITLES[x]} {signed(value, 2)}" for x, value in r.iloc[1:].dropna().items()
            )
            readout += f" Correlation with the kinase rule over the pairs: {', '.join(listed)}."
        tables = {name: _matrix(x, drawn, "share") for name, x in matrices.items()}
        for each in tables.values():
            each["share"] = each["share"] / (np.abs(each["share"]).max() or 1)
        return View(
            tables, readout + _some(units, drawn), names={"units": [units[n] for n in drawn]}
        )

    panels = [
        Panel(
            title,
            _RECEIVER,
            _SENDER,
            [Mark("image", x, "receiver", "sender", z="share")],
            Axis("Δw / largest", -1, 1),
        )
        for x, title in RULE_TITLES.items()
    ]
    return Follower(
        spikes, kn.experiments.compare_rules, {}, {}, panels, view, 270, preview={}, waits=True
    )
