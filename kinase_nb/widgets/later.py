"""Work that waits until the notebook's cells have run, so that Run All need not wait for it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from IPython import get_ipython

_QUIET_SECONDS = 0.1  # with no new cell for this long, none is waiting
_waiting: dict[Callable[[], Awaitable[None]], Callable[[], Any]] = {}
_worker: asyncio.Task[None] | None = None


def attended() -> bool:
    """Did a person run this cell? Programs that execute a whole notebook take no input."""
    request: Any = getattr(get_ipython(), "parent_header", None) or {}
    return bool(request.get("content", {}).get("allow_stdin"))


async def _work_through() -> None:
    shell: Any = get_ipython()
    cells = None
    while _waiting:
        if cells != shell.execution_count:
            cells = shell.execution_count
            await asyncio.sleep(_QUIET_SECONDS)
            continue
        work = min(_waiting, key=lambda work: _waiting[work]())
        del _waiting[work]
        await work()


def in_turn(work: Callable[[], Awaitable[None]], rank: Callable[[], Any]) -> None:
    """One at a time: whichever then has the lowest rank, or has waited longest."""
    global _worker
    _waiting[work] = rank
    if _worker is None or _worker.done():
        _worker = asyncio.get_running_loop().create_task(_work_through())
