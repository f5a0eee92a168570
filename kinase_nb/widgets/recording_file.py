"""The explorer that opens a recording, and the kind that follows it."""

import os
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb.widgets.controls import menu, notches, slider, text
from kinase_nb.widgets.explorer import Called, Explorer
from kinase_nb.widgets.plots import BLUE, Axis, Mark, Panel, View
from kinase_nb.widgets.runner import Runner
from kinase_nb.widgets.upload import Upload

_USUAL_DOTS, _MOST_DOTS = 1000, 20_000
_READING = ("time_unit", "sample_rate", "layout", "time_column", "unit_column", "decimal")
_UNITS = {
    "as the file says": "",
    "s": "s",
    "ms": "ms",
    "µs": "us",
    "ns": "ns",
    "samples": "samples",
}
_LAYOUTS = {
    "as found": "",
    "a spike in each row": "spikes",
    "a train in each row": "rows",
    "the same, after its id": "labelled rows",
    "a train in each column": "columns",
}


def _column(typed: str) -> Any:
    found = [int(x) if x.isdecimal() else x for x in map(str.strip, typed.split(",")) if x]
    return found[0] if len(found) == 1 else found or None


def _view(spikes: Any, values: Mapping[str, Any]) -> View:
    times = spikes.times_ms
    first, last = times[[0, -1]] if len(times) else (0, 0)
    wanted = values["seconds"]
    length = (
        (last - first) * _USUAL_DOTS / max(len(times), 1) if wanted == "auto" else 1000 * wanted
    )
    length = min(length, last - first) + 1
    start = first + values["position"] / 100 * max(last - first - length, 0)
    begin, end = np.searchsorted(times, [start, start + length])
    shown = slice(begin, end, -(-max(end - begin, 1) // _MOST_DOTS))
    rates = spikes.summary()["rate_hz"]
    tables = {
        "raster": {"time_s": times[shown] / 1000, "unit": spikes.unit_index[shown]},
        "shown": {"time_s": [start / 1000, (start + length) / 1000]},
        "rates": {"rate_hz": rates, "unit": np.arange(len(rates))},
    }
    thinned = f" The raster starts at {start / 1000:,.1f} s"
    thinned += f", and shows one spike in {shown.step}." if shown.step > 1 else "."
    return View(tables, spikes.describe() + thinned, names={"units": spikes.units})


class SpikeFile(Explorer):
    """``result`` is the recording that is open, and ``code`` the call that reads it."""

    def __init__(self, spikes: Any) -> None:
        self._upload, self.followers = Upload("File or Phy folder"), list[Callable[[], None]]()
        is_path = isinstance(spikes, str | os.PathLike)
        self._given = None if is_path or spikes is None else kn.read_spikes(spikes)
        self._key: Any = None
        self._path = ""
        controls = {
            "path": self._upload.box,
            "time_unit": menu("Time unit", _UNITS),
            "sample_rate": text("Sample rate (Hz)", "if in samples"),
            "layout": menu("Layout", _LAYOUTS),
            "time_column": text("Time column", "name, or place from 0"),
            "unit_column": text("Unit column", "name, or place from 0"),
            "decimal": menu("Decimal mark", {"as found": "", "point": ".", "comma": ","}),
            "position": slider("Raster from (%)", 0, 0, 100),
            "seconds": notches(
                "Raster length (s)", "auto", ["auto", 0.2, 0.5, 1, 2, 5, 10, 30, 60, 600, 3600]
            ),
        }
        units = Axis.named("Unit", "units")
        dots = Mark("dots", "raster", "time_s", "unit", color=BLUE, width=0.25)
        ends = Mark("rule", "shown", "time_s", color="#00000000")  # unseen; it holds the axis open
        rates = Mark("dots", "rates", "rate_hz", "unit", color=BLUE)
        panels = [
            Panel("Spikes", Axis.snug("Time (s)", zero=False), units, [dots, ends], wide=True),
            Panel("Mean rates", Axis.snug("Rate (Hz)"), units, [rates]),
        ]
        super().__init__(kn.read_spikes, controls, {}, panels, _view)
        self.take_uploads(self._upload)
        self.set(path=os.fspath(spikes) if is_path else "")

    def _moved(self, names: Collection[str]) -> None:
        if not self._setting and "path" in names:
            if self._path:  # the last file's time unit must not pass for the next one's
                with self._quietly():
                    for name in set(_READING) - set(names):
                        self.controls[name].value = ""
            self._path = self.controls["path"].value
        super()._moved(names)

    def _compute(self, values: Mapping[str, Any]) -> None:
        path = self._upload.path(values["path"])
        how = {name: values[name] for name in _READING}
        how |= {name: _column(how[name]) for name in ("time_column", "unit_column")}
        how["sample_rate"] = float(how["sample_rate"]) if how["sample_rate"].strip() else None
        how = {name: x for name, x in how.items() if x not in (None, "") and path}
        key = path, how, os.path.exists(path) and os.stat(path).st_mtime_ns
        if key == self._key:
            self._show(self.result, values)
            return
        if path:
            spikes = kn.read_spikes(path, **how)
            options = "".join(f", {name}={x!r}" for name, x in how.items())
            self._reading = f"kn.read_spikes({path!r}{options})"
        elif self._given is not None:
            spikes, self._reading = self._given, "spikes"
        else:
            spikes, self._reading = (
                kn.experiments.example_spikes(),
                "kn.experiments.example_spikes()",
            )
        self._show(spikes, values)
        self._key = key
        for follower in self.followers:
            follower()

    def _code(self, _: Mapping[str, Any]) -> str:
        return self._reading


def spike_file(spikes: Any = None) -> SpikeFile:
    """Open a recording and look at it. It starts on these spikes, this path, or an example."""
    return SpikeFile(spikes)


class Follower(Runner):
    """Its function takes a ``SpikeFile``'s recording, and runs when that changes."""

    def __init__(self, source: Any, *args: Any, **kwargs: Any) -> None:
        self.source = source if isinstance(source, SpikeFile) else SpikeFile(source)
        if self.source.error:
            raise ValueError(f"The recording is not open. {self.source.error}")
        super().__init__(*args, **kwargs)
        self.offer_downloads()
        self.source.followers.append(self._follow)

    @property
    def values(self) -> dict[str, Any]:
        return {"spikes": Called(self.source.result, self.source.code), **super().values}

    def reset(self) -> None:
        if self._opening["spikes"].value is self.source.result:
            super().reset()
        else:
            self.set(**self._defaults)
            self.run()

    def _follow(self) -> None:
        self.pane.error = f"These plots are not yet of {self.source.result.source}."
        if not self.pane.gone:
            self.run()
