"""One state of an explorer, and the two forms in which a notebook saves it."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kinase_nb.results import show_number
from kinase_nb.widgets.plots import Panel, View


class Shown:
    def __init__(self, result: Any, values: Mapping[str, Any], view: View, code: str) -> None:
        self.result, self.values, self.view, self.code = result, values, view, code
        self.data = {
            name: {column: np.asarray(x, np.float64).ravel() for column, x in table.items()}
            for name, table in view.tables.items()
        }

    def digest(self) -> str:
        """It depends on every plotted column, so that nbval notices a changed plot."""
        lines = [self.code, self.view.readout]
        for name, table in self.data.items():
            # Later rows weigh more, so that a shift in time changes the digest too.
            sums = {k: x @ np.linspace(1, 2, len(x)) / (len(x) or 1) for k, x in table.items()}
            lines.append(f"{name}: " + ", ".join(f"{k} {show_number(x)}" for k, x in sums.items()))
        return "\n".join(lines)

    def picture(self, panels: Sequence[Panel]) -> str:
        """A PNG, in base 64."""
        from kinase_nb.widgets import still  # matplotlib, which Run All need not wait for

        return b64encode(still.as_png(still.lay_out(panels, self.data, self.view))).decode()
