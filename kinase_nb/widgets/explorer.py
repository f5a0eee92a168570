"""An explorer: controls that are a function's arguments, and plots of its result."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import ipywidgets
import numpy as np

import kinase_nb as kn
from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.results import show_number
from kinase_nb.widgets import still
from kinase_nb.widgets.pane import Pane
from kinase_nb.widgets.plots import Panel, View


class Explorer:
    """Shown in a notebook, it follows its controls at once.

    Attributes
    ----------
    controls
        The widget for each argument of the function.
    buttons
        Each button by its label: the presets, and Reset.
    result
        What the function returned for the picture on show.
    data
        The plotted numbers, by table and column.
    code
        The call that gives ``result``.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        controls: Mapping[str, Any],
        presets: Mapping[str, Mapping[str, Any]],
        panels: Sequence[Panel],
        view: Callable[[Any, Mapping[str, Any]], View],
        height: int = 250,
        digest: bool = True,
        fixed: Mapping[str, Any] | None = None,
    ) -> None:
        """``fixed`` holds arguments that have no control.

        Without ``digest`` the saved output has none: for runs in which rounding, which differs
        from one CPU to the next, decides who spikes or wins.
        """
        self._digest, self._fixed = digest, fixed or {}
        self.function, self.controls, self.panels, self._view = function, controls, panels, view
        self.pane = Pane(panels, height)
        self.buttons: dict[str, Any] = {}
        self._defaults, self._setting = {name: self.values[name] for name in controls}, False
        self._button_row = ipywidgets.HBox().add_class("kn-buttons")
        for label, values in presets.items():
            self._add_button(label, lambda values=values: self.set(**{**self._defaults, **values}))
        self._add_button("Reset", self.reset)
        for control in controls.values():
            control.observe(lambda _: None if self._setting else self._changed(), "value")
        grid = ipywidgets.Box(list(controls.values())).add_class("kn-controls")
        self.widget = ipywidgets.VBox([grid, self._button_row, self.pane]).add_class("kn-explorer")
        self._start()

    @property
    def values(self) -> dict[str, Any]:
        """Where the controls stand."""
        # A float slider may report 0.30000000000000004.
        raw = {name: control.value for name, control in self.controls.items()}
        moved = {name: round(x, 10) if isinstance(x, float) else x for name, x in raw.items()}
        return {**self._fixed, **moved}

    @property
    def error(self) -> str:
        """The message on show, if the last change failed."""
        return self.pane.error

    def set(self, **values: Any) -> None:
        """Move several controls, and draw once."""
        for name, value in values.items():
            control = self.controls[checks.choice("control", name, self.controls)]
            if hasattr(control, "min"):  # a slider would clip the value without a word
                checks.number(name, value, control.min, control.max)
        try:
            with self._quietly():
                for name, value in values.items():
                    self.controls[name].value = value
        finally:
            self._changed()

    def reset(self) -> None:
        """Back to how it started."""
        self.set(**self._defaults)

    def _add_button(self, label: str, action: Callable[..., object]) -> Any:
        button = self.buttons[label] = ipywidgets.Button(description=label)
        button.on_click(lambda _: action())
        self._button_row.children += (button,)
        return button

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        """Controls that move in this block draw nothing."""
        before, self._setting = self._setting, True
        try:
            yield
        finally:
            self._setting = before

    def _start(self) -> None:
        self._compute(self.values)

    def _changed(self) -> None:
        with self._showing_errors():
            self._compute(self.values)

    @contextmanager
    def _showing_errors(self) -> Iterator[None]:
        # Jupyter hides what a callback raises, and the plot would just freeze.
        try:
            yield
        except Exception as error:
            self.pane.error = f"{type(error).__name__}: {error}"

    def _compute(self, values: Mapping[str, Any]) -> None:
        with kn.backends.without_waiting():
            self._show(self.function(**values), values)

    def _show(self, result: Any, values: Mapping[str, Any]) -> None:
        view = self._view(result, values)
        data: dict[str, dict[str, Array]] = {
            name: {column: np.asarray(x, np.float64).ravel() for column, x in table.items()}
            for name, table in view.tables.items()
        }
        code = self._code(values)
        self.pane.show(data, view, code)
        self.result, self.data, self.readout, self.code = result, data, view.readout, code
        self._shown = view

    def _code(self, values: Mapping[str, Any]) -> str:
        name = self.function.__name__
        arguments = ", ".join(
            f"{key}={getattr(x, '__name__', repr(x))}" for key, x in values.items()
        )
        return f"{'kn' if name in kn.__all__ else 'kn.experiments'}.{name}({arguments})"

    def __repr__(self) -> str:
        """Holds a digest of every plotted column, so that nbval notices a changed plot."""
        lines = [self.code, self.readout]
        for name, table in self.data.items():
            # Later rows weigh more, so that a shift in time changes the digest too.
            sums = {k: x @ np.linspace(1, 2, len(x)) / (len(x) or 1) for k, x in table.items()}
            lines.append(f"{name}: " + ", ".join(f"{k} {show_number(x)}" for k, x in sums.items()))
        return "\n".join(lines)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        """A running notebook shows the widget; a saved one shows the picture."""
        picture = b64encode(still.render(self.panels, self.data, self._shown)).decode()
        text = repr(self) if self._digest else self.code
        return {**self.widget._repr_mimebundle_(), "image/png": picture, "text/plain": text}
