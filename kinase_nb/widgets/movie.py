"""An explorer of a training run: a slider moves through it, and Play draws it as it goes."""

import asyncio
import threading
from collections.abc import Callable, Collection, Mapping
from typing import Any

from kinase_nb.widgets.controls import slider
from kinase_nb.widgets.explorer import Explorer

_STRIDE, _FRAME_SECONDS = 2, 0.06  # per cent of the run in a frame; so Play takes three seconds


def frame_at(values: Mapping[str, Any], frames: int) -> int:
    """The frame that the slider stands at."""
    return round(values["done"] / 100 * (frames - 1))


class Movie(Explorer):
    """The function returns the whole run. The control ``done`` is not one of its arguments."""

    def __init__(
        self, function: Callable[..., Any], controls: Mapping[str, Any], *args: Any, **kwargs: Any
    ) -> None:
        controls = {**controls, "done": slider("Training done (%)", 100, 0, 100, _STRIDE)}
        kwargs["viewing"] = ["done"]
        super().__init__(function, controls, *args, **kwargs)
        self._lead_with(Play=self.play)

    def _moved(self, names: Collection[str]) -> None:
        if not self._setting:
            self.stop()  # any move by the reader stops Play
        super()._moved(names)

    def play(self) -> None:
        """Run the slider from start to end."""
        with self._showing_errors():
            self._begin(self._play)

    async def _play(self, stop: threading.Event) -> None:
        for done in range(0, 101, _STRIDE):
            if stop.is_set():
                return
            with self._quietly():
                self.controls["done"].value = done
            super()._moved(["done"])
            await asyncio.sleep(_FRAME_SECONDS)
