"""An explorer: controls that are a function's arguments, and plots of its result."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from io import BytesIO
from typing import Any

import ipywidgets
from IPython.display import display

import kinase_nb as kn
from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.widgets import later
from kinase_nb.widgets.pane import Pane
from kinase_nb.widgets.plots import Panel, View
from kinase_nb.widgets.shown import Shown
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
    task
        The asyncio task of the last Run or Play, if it has such a button.
    """

    _slow = False  # whether others should get their first pictures before it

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
        self.function, self.controls, self._view = function, controls, view
        self.task: asyncio.Task[None] | None = None
        self._stop = threading.Event()
        self.pane = Pane(panels, height, self.stop)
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
        self._opening = self.values  # what the first picture is of
        self._drawn: Shown | None = None

    @property
    def values(self) -> dict[str, Any]:
        """Where the controls stand."""
        # A float slider may report 0.30000000000000004.
        raw = {name: control.value for name, control in self.controls.items()}
        moved = {name: round(x, 10) if isinstance(x, float) else x for name, x in raw.items()}
        return {**self._fixed, **moved}

    @property
    def panels(self) -> Sequence[Panel]:
        """What the plots show."""
        return self.pane.panels

    @property
    def result(self) -> Any:
        """What the function returned for the picture on show."""
        return self._open().result

    @property
    def data(self) -> dict[str, dict[str, Array]]:
        """The plotted numbers, by table and column."""
        return self._open().data

    @property
    def readout(self) -> str:
        """The sentence above the plots."""
        return self._open().view.readout

    @property
    def code(self) -> str:
        """The call that gives ``result``."""
        return self._open().code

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

    def stop(self) -> None:
        """End any Run or Play. So does clearing the cell, or running it again."""
        self._stop.set()

    def _begin(self, work: Callable[[threading.Event], Awaitable[None]]) -> None:
        """Work in the background, in place of any before. It must end when its event is set."""

        async def guarded(stop: threading.Event) -> None:
            with self._showing_errors():
                await work(stop)

        loop = asyncio.get_running_loop()
        self._stop.set()
        self._stop = threading.Event()
        self.task = loop.create_task(guarded(self._stop))

    @property
    def _busy(self) -> bool:
        return bool(self.task and not self.task.done() and not self._stop.is_set())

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

    @cached_property
    def _first(self) -> Any:
        return self._call_at_once(self._opening)

    def _open(self) -> Shown:
        """The picture on show. The first is made only when it is needed."""
        if self._drawn is None:
            error = self.error  # which it is no answer to
            self._drawn = self._show(self._first, self._opening)
            self.pane.error = error
        return self._drawn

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
            self._show(self.result, {**self._open().values, **looks})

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
        self._show(self._call_at_once(values), values)

    def _call_at_once(self, values: Mapping[str, Any]) -> Any:
        with nullcontext() if self._waits else kn.backends.without_waiting():
            return self._call(values)

    def _arguments(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return self._rewrite({name: x for name, x in values.items() if name not in self._viewing})

    def _call(self, values: Mapping[str, Any], **more: Any) -> Any:
        given = self._arguments(values).items()
        return self.function(
            **{k: x.value if isinstance(x, Called) else x for k, x in given}, **more
        )

    def _state(self, result: Any, values: Mapping[str, Any]) -> Shown:
        return Shown(result, values, self._view(result, values), self._code(values))

    def _show(self, result: Any, values: Mapping[str, Any]) -> Shown:
        shown = self._state(result, values)
        self.pane.show(shown.data, shown.view, shown.code)
        self._drawn = shown
        return shown

    def _code(self, values: Mapping[str, Any]) -> str:
        name = self.function.__name__
        arguments = ", ".join(
            f"{key}={getattr(x, '__name__', repr(x))}" for key, x in self._arguments(values).items()
        )
        home = "kn" if name in kn.__all__ else "kn." + self.function.__module__.split(".")[1]
        return f"{home}.{name}({arguments})"

    def __repr__(self) -> str:
        return self._open().digest()

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        """A running notebook shows the widget; a saved one shows the picture."""
        return self._bundle(self._open())

    def _bundle(self, shown: Shown) -> dict[str, Any]:
        picture, text = shown.picture(self.panels), shown.digest() if self._digest else shown.code
        return {**self.widget._repr_mimebundle_(), "image/png": picture, "text/plain": text}

    def _ipython_display_(self) -> None:
        if not later.attended():
            display(self._repr_mimebundle_(), raw=True)
        else:
            fill = partial(self._fill, display(self.widget, display_id=True))
            later.in_turn(fill, lambda: (not self.pane.in_sight, self._slow))

    async def _fill(self, output: Any) -> None:
        if self.pane.gone and not self._drawn:
            return
        with self._showing_errors():
            # Only this thread touches widgets: some kernels accept them from no other.
            await asyncio.to_thread(lambda: self._drawn or self._first)
            shown = self._drawn or self._state(self._first, self._opening)
            output.update(await asyncio.to_thread(self._bundle, shown), raw=True)
            self._open()
