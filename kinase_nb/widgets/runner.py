"""An explorer for work that takes a while: it waits for Run, shows progress and can be stopped."""

import asyncio
import threading
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import ipywidgets

import kinase_nb as kn
from kinase_nb.widgets.explorer import Explorer

_PREVIEW = "This is a small preview. Press Run for the settings above."


class _StoppedError(Exception):
    pass


class Runner(Explorer):
    """Until Run is pressed it shows a preview: the function, with ``preview``'s arguments changed.

    The function takes ``progress=`` and runs in a thread, so the notebook stays usable.
    """

    def __init__(self, *args: Any, preview: Mapping[str, Any], **kwargs: Any) -> None:
        self._preview = preview
        self._stop = threading.Event()
        self.task: asyncio.Task[None] | None = None
        self.bar = ipywidgets.FloatProgress(max=1)
        self.status = ipywidgets.Label()
        super().__init__(*args, **kwargs)

    def _start(self) -> None:
        self.pane.on_gone = self.stop
        self._lead_with(Run=self.run, Stop=self.stop)
        values = {**self.values, **self._preview}
        with nullcontext() if self._waits else kn.backends.without_waiting():
            self._show(self._call(values, progress=False), values)
        self._first = self.result, values
        self._button_row.children += (self.bar, self.status)
        self.status.value = _PREVIEW * bool(self._preview)

    def reset(self) -> None:
        super().reset()
        self._show(*self._first)
        self.status.value = _PREVIEW * bool(self._preview)

    def _changed(self) -> None:
        self.stop()
        self.status.value = "Press Run to use these settings."

    def run(self) -> None:
        """Start on the controls' settings, in place of any earlier run."""
        self.stop()
        self._stop, self.status.value = threading.Event(), "Running…"
        with self._showing_errors():
            self.task = asyncio.get_running_loop().create_task(self._run(self.values, self._stop))

    def stop(self) -> None:
        """Abandon the run, and keep the last picture."""
        if self.task and not self.task.done() and not self._stop.is_set():
            self.status.value = "Stopped. The plots still show the earlier result."
        self._stop.set()
        self.bar.value = 0

    async def _run(self, values: Mapping[str, Any], stop: threading.Event) -> None:
        done = 0.0

        def progress(share: float) -> None:
            # The worker leaves widgets alone: some kernels accept them from one thread only.
            nonlocal done
            done = share
            if stop.is_set():
                raise _StoppedError

        def work() -> Any:
            try:
                progress(0)
                return self._call(values, progress=progress)
            except _StoppedError:
                return None

        worker = asyncio.ensure_future(asyncio.to_thread(work))
        while not (await asyncio.wait([worker], timeout=0.1))[0]:
            if not stop.is_set():
                self.bar.value = done
        if not stop.is_set():
            self.status.value = ""
            with self._showing_errors():
                self._show(worker.result(), values)
                self.bar.value, self.status.value = 1, "Done."
