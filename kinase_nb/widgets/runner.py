"""An explorer for work that takes a while: it waits for Run, shows progress and can be stopped."""

import asyncio
import threading
from collections.abc import Mapping
from typing import Any

import ipywidgets

import kinase_nb as kn
from kinase_nb.widgets.explorer import Explorer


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
        presets, self._button_row.children = self._button_row.children, ()
        self._add_button("Run", self.run).button_style = "primary"
        self._add_button("Stop", self.stop)
        self._button_row.children += (*presets, self.bar, self.status)
        values = {**self.values, **self._preview}
        with kn.backends.without_waiting():
            self._show(self.function(**values, progress=False), values)
        self._first = self.result, values
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._show(*self._first)
        self.status.value = "This is a small preview. Press Run for the settings above."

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
                return self.function(**values, progress=progress)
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
