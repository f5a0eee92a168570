"""An explorer: controls that are a function's arguments, and plots of its result."""

from base64 import b64encode
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from io import BytesIO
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
from kinase_nb.widgets.upload import Upload


@dataclass(frozen=True)
class Called:
    """An argument, with the code that made it."""

    value: Any
    code: str

    def __repr__(self) -> str:
        return self.code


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
        viewing: Collection[str] = (),
        arguments: Callable[[dict[str, Any]], dict[str, Any]] = dict,
        waits: bool = False,
    ) -> None:
        """``fixed`` holds arguments that have no control, and ``viewing`` names controls that only
        the view uses. ``arguments`` turns the others' values into the function's, if they differ.
        With ``waits``, the function may start a compiler.

        Without ``digest`` the saved output has none: for runs in which rounding, which differs
        from one CPU to the next, decides who spikes or wins.
        """
        self._digest, self._fixed = digest, fixed or {}
        self._viewing, self._rewrite, self._waits = set(viewing), arguments, waits
        self.function, self.controls, self.panels, self._view = function, controls, panels, view
        self.pane = Pane(panels, height)
        self.buttons: dict[str, Any] = {}
        self._defaults, self._setting = {name: self.values[name] for name in controls}, False
        self._button_row = ipywidgets.HBox().add_class("kn-buttons")
        for label, values in presets.items():
            self._add_button(label, lambda values=values: self.set(**{**self._defaults, **values}))
        self._add_button("Reset", self.reset)
        for name, control in controls.items():
            control.observe(lambda _, name=name: self._moved({name}), "value")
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
            self._moved(set(values))

    def reset(self) -> None:
        """Back to how it started."""
        self.set(**self._defaults)

    def take_uploads(self, upload: Upload) -> None:
        """Put its button first, and show its errors."""
        self._button_row.children = (upload, *self._button_row.children)
        upload.on_error = partial(setattr, self.pane, "error")

    def offer_downloads(self) -> None:
        """Add buttons that export the result."""
        for kind in ("csv", "npz"):
            self._add_button(f"Download {kind.upper()}", partial(self._download, kind))

    def _download(self, kind: str) -> None:
        from kinase_nb.data.export import write  # which imports pandas

        if not self.error:  # with one, the result on show is not of these settings
            with self._showing_errors(), BytesIO() as file:
                write(self.result, kind, file)
                self.pane.download(f"{self.function.__name__}.{kind}", file.getvalue())

    def _lead_with(self, **actions: Callable[[], object]) -> None:
        """Buttons in front of the presets. The first is the main one."""
        others, self._button_row.children = self._button_row.children, ()
        for label, action in actions.items():
            self._add_button(label, action)
        self._button_row.children[0].button_style = "primary"
        self._button_row.children += others

    def _add_button(self, label: str, action: Callable[..., object]) -> Any:
        button = self.buttons[label] = ipywidgets.Button(description=label)
        button.on_click(lambda _: action())
        row = self._button_row.children  # a progress bar and its label stay at the end
        end = next((n for n, x in enumerate(row) if isinstance(x, ipywidgets.FloatProgress)), None)
        self._button_row.children = (*row[:end], button, *row[len(row[:end]) :])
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

    def _moved(self, names: Collection[str]) -> None:
        if self._setting:
            return
        if names and self._viewing.issuperset(names) and not self.error:
            self._redraw()
        else:
            self._changed()

    def _redraw(self) -> None:
        with self._showing_errors():
            looks = {name: self.values[name] for name in self._viewing}
            self._show(self.result, {**self._shown_values, **looks})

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
        with nullcontext() if self._waits else kn.backends.without_waiting():
            self._show(self._call(values), values)

    def _arguments(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return self._rewrite({name: x for name, x in values.items() if name not in self._viewing})

    def _call(self, values: Mapping[str, Any], **more: Any) -> Any:
        given = self._arguments(values).items()
        return self.function(
            **{k: x.value if isinstance(x, Called) else x for k, x in given}, **more
        )

    def _show(self, result: Any, values: Mapping[str, Any]) -> None:
        view = self._view(result, values)
        data: dict[str, dict[str, Array]] = {
            name: {column: np.asarray(x, np.float64).ravel() for column, x in table.items()}
            for name, table in view.tables.items()
        }
        code = self._code(values)
        self.pane.show(data, view, code)
        self.result, self.data, self.readout, self.code = result, data, view.readout, code
        self._shown, self._shown_values = view, values

    def _code(self, values: Mapping[str, Any]) -> str:
        name = self.function.__name__
        arguments = ", ".join(
            f"{key}={getattr(x, '__name__', repr(x))}" for key, x in self._arguments(values).items()
        )
        home = "kn" if name in kn.__all__ else "kn." + self.function.__module__.split(".")[1]
        return f"{home}.{name}({arguments})"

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
