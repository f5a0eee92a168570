"""Report the progress of long work. Between two pieces of it, Ctrl-C gets through."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

# True: a text bar, once the work has taken a second. False: nothing. A function: it is called
# with the share that is done after each piece, and may raise an exception to stop the work.
Progress: TypeAlias = bool | Callable[[float], None]
# A function that is called now and then with the result so far.
Watch: TypeAlias = Callable[[Any], None] | None


@contextmanager
def meter(progress: Progress, label: str) -> Iterator[Callable[[float], None]]:
    """A function to call with the share of the work that is done."""
    if callable(progress):
        yield progress
        return
    began, bar = time.monotonic(), None

    def report(share: float) -> None:
        nonlocal bar
        if bar is not None:
            bar.update(share - bar.n)
        elif progress and share < 1 and time.monotonic() > began + 1:
            from tqdm import tqdm

            layout = "{l_bar}{bar}| {remaining} left"
            bar = tqdm(desc=label, total=1, initial=share, leave=False, bar_format=layout)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()


def part(
    report: Callable[[float], None], start: float, stop: float, total: float
) -> Callable[[float], None]:
    """A report for a part of the work, which runs from ``start`` to ``stop`` of ``total``."""
    return lambda share: report((start + share * (stop - start)) / total)


def pieces(total: int, size: int, progress: Progress, label: str) -> Iterator[slice]:
    """Slices that cover ``range(total)``, each at most ``size`` long."""
    with meter(progress, label) as report:
        for first in range(0, total, size):
            stop = min(first + size, total)
            yield slice(first, stop)
            report(stop / total)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C waits for the end of this block, so that it never leaves a change half made."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return
    held = []
    signal.signal(signal.SIGINT, lambda *args: held.append(args))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if held:
        usual(*held[0])
