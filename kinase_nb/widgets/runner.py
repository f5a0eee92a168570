"""An explorer for work that takes a while: it waits for Run, shows progress and can be stopped."""

import asyncio
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from inspect import signature
from typing import Any

import ipywidgets

from kinase_nb.widgets.explorer import Explorer

_PREVIEW = "This is a small preview. Press Run for the settings above."


class _StoppedError(Exception):
    pass


class Runner(Explorer):
    """Until Run is pressed it shows a preview: the function, with ``preview``'s arguments changed.

    The function takes ``progress=`` and runs in a thread, so the notebook stays usable. If it takes
    ``watch=`` too, its result is drawn as it grows.
    """

    _slow = True

    def __init__(self, *args: Any, preview: Mapping[str, Any], **kwargs: Any) -> None:
        self._hint = _PREVIEW * bool(preview)
        self.bar = ipywidgets.FloatProgress(max=1, layout={"width": "160px", "display": "none"})
        self.status = ipywidgets.Label(self._hint)
        super().__init__(*args, **kwargs)
        self._opening |= preview
        self._lead_with(Run=self.run, Stop=self.stop)
        self._button_row.children += (self.bar, self.status)

    def _call(self, values: Mapping[str, Any], **more: Any) -> Any:
        return super()._call(values, **{"progress": False, **more})

    def reset(self) -> None:
        super().reset()
        with self._showing_errors():
            self._show(self._first, self._opening)
        self.status.value = self._hint

    def _changed(self) -> None:
        self.stop()
        self.status.value = "Press Run to use these settings."

    def run(self) -> None:
        """Start on the controls' settings, in place of any earlier run."""
        self.stop()
        self.status.value, self.bar.layout.display = "Running…", None
        with self._showing_errors():
            self._begin(partial(self._run, self.values))

    def stop(self) -> None:
        """Abandon the run, and go back to the last picture."""
        if self._busy:
            self.status.value = "Stopped. The plots still show the earlier result."
            self._restore()
        super().stop()
        self.bar.value, self.bar.layout.display = 0, "none"

    def _restore(self) -> None:
        """Take a half-grown result off the plots."""
        if shown := self._drawn:
            error = self.error
            self.pane.show(shown.data, shown.view, shown.code)
            self.pane.error = error

    async def _run(self, values: Mapping[str, Any], stop: threading.Event) -> None:
        # The worker leaves widgets alone: some kernels accept them from one thread only.
        news: dict[str, Any] = {"done": 0.0}

        def progress(share: float) -> None:
            news["done"] = share
            if stop.is_set():
                raise _StoppedError

        def work() -> Any:
            grows = "watch" in signature(self.function).parameters
            watch = {"watch": partial(news.__setitem__, "so far")} if grows else {}
            try:
                progress(0)
                return self._call(values, progress=progress, **watch)
            except _StoppedError:
                return None

        worker = asyncio.ensure_future(asyncio.to_thread(work))
        while not (await asyncio.wait([worker], timeout=0.1))[0]:
            if not stop.is_set():
                self.bar.value = news["done"]
                if "so far" in news:
                    part = self._state(news.pop("so far"), values)
                    self.pane.show(part.data, replace(part.view, readout="Training…"), part.code)
        if not stop.is_set():
            self.status.value, self.bar.layout.display = "", "none"
            if worker.exception():
                self._restore()
            self._show(worker.result(), values)
            self.status.value = "Done."
