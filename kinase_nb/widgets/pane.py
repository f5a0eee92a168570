"""The widget that shows Bokeh figures. It works offline, and again after a page reload."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import anywidget
import bokeh
import numpy as np
import traitlets
from bokeh.settings import settings

from kinase_nb.arrays import Array
from kinase_nb.widgets.plots import Panel, View
from kinase_nb.widgets.script import script, text


def _card(panel: Panel, height: int) -> dict[str, Any]:
    """All that pane.js needs to know of a panel, but for its figure."""
    return {
        "title": panel.title,
        "legend": [(m.label, m.color, m.kind) for m in panel.marks if m.label],
        "tables": panel.tables,
        "names": panel.names,
        "along_x": panel.x.names,
        "files": [m.table for m in panel.marks if m.y and m.hover],  # not shading or guide lines
        "images": [m.table for m in panel.marks if m.kind == "image"],
        "wide": panel.wide,
        "height": height,
        "taps": panel.on_tap is not None,
    }


class Pane(anywidget.AnyWidget):
    """All its state is in traits, so any new view of it starts from the current picture."""

    _esm, _css = script("pane.js"), text("pane.css")

    bokeh_version = traitlets.Unicode(bokeh.__version__).tag(sync=True)
    cards: Any = traitlets.List().tag(sync=True)
    figures = traitlets.Unicode().tag(sync=True)  # JSON; made with the panels' first frame
    frame: Any = traitlets.Dict().tag(sync=True)  # all that a move of a slider changes
    error = traitlets.Unicode().tag(sync=True)

    def __init__(self, panels: Sequence[Panel], height: int, on_gone: Callable[[], None]) -> None:
        super().__init__(cards=[_card(panel, height) for panel in panels])
        self.panels = panels  # others may take their place, from the next frame on
        self._built: Sequence[Panel] | None = None
        self._height, self._on_gone = height, on_gone
        self.gone = False  # it was on show, and its cell has been run again or cleared
        self.in_sight = False  # of the reader; known only until it has its first picture
        self.on_msg(self._receive)

    def show(self, data: Mapping[str, Mapping[str, Array]], view: View, code: str) -> None:
        """Send these tables to the browser, as one binary message."""
        tables = {
            name: {"columns": list(table), "values": np.array([*table.values()], "<f8").tobytes()}
            for name, table in data.items()
        }
        limits = [panel.limits(data, view) for panel in self.panels]
        words = {"readout": view.readout, "renamed": dict(view.renamed), "code": code}
        names = {key: list(map(str, listed)) for key, listed in view.names.items()}
        frame = {"tables": tables, "limits": limits, "names": names, **words}
        if self._built is self.panels:
            self.frame = frame
        else:
            self._build(frame)
        self.error = ""

    def _build(self, frame: dict[str, Any]) -> None:
        from kinase_nb.widgets.live import figure_of  # Bokeh's models are slow to import

        figures = json.dumps([figure_of(panel, self._height) for panel in self.panels])
        with self.hold_sync():  # a view must never have one set of panels and another's tables
            self.cards = [_card(panel, self._height) for panel in self.panels]
            self.figures, self.frame, self._built = figures, frame, self.panels

    def download(self, name: str, content: bytes) -> None:
        """Have the browser save a file."""
        self.send({"download": name}, [content])

    def _receive(self, _widget: object, message: Any, _buffers: object) -> None:
        if message == "bokehjs":
            # On request, not in a trait: a page needs it once, and a saved notebook never.
            self.send("bokehjs", [(settings.bokehjs_path() / "js" / "bokeh.min.js").read_bytes()])
        elif "in_sight" in message:
            self.in_sight = message["in_sight"]
        elif "views" in message:
            self.gone = message["views"] == 0
            if self.gone:
                self._on_gone()
            elif message.get("blank"):  # the first picture may have come while the page was loading
                self.send_state(["cards", "figures", "frame", "error"])
        elif on_tap := self.panels[message["panel"]].on_tap:
            on_tap(message["x"], message["y"])
