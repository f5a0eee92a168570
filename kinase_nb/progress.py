"""Report the progress of long work. Between two pieces of it, Ctrl-C gets through."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

# True: a text bar, once the work has taken a second. False: nothing. A function: it is called
# with the share that is done after each piece, and may raise an exception to stop the work.
Progress: TypeAlias = bool | Callable[[float], None]


def pieces(total: int, size: int, progress: Progress, label: str) -> Iterator[slice]:
    """Slices that cover ``range(total)``, each at most ``size`` long."""
    slices = (slice(first, min(first + size, total)) for first in range(0, total, size))
    if callable(progress):
        for piece in slices:
            yield piece
            progress(piece.stop / total)
    elif progress and total > size:
        from tqdm import tqdm

        layout = "{l_bar}{bar}| {elapsed} gone, {remaining} left"
        yield from tqdm(slices, label, -(-total // size), leave=False, delay=1, bar_format=layout)
    else:
        yield from slices
