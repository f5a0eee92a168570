"""Show an explorer at once and fill it in afterwards, so that Run All need not wait for it."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from IPython import get_ipython

_QUIET_SECONDS = 0.1
_turns: list[asyncio.Task[None]] = []


def attended() -> bool:
    """Did a person run this cell? Programs that execute a whole notebook take no input."""
    request: Any = getattr(get_ipython(), "parent_header", None) or {}
    return bool(request.get("content", {}).get("allow_stdin"))


def in_turn(work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """After the cells that are waiting to run, and after all work that was given earlier."""

    async def turn(before: list[asyncio.Task[None]]) -> None:
        shell: Any = get_ipython()
        if before:
            await asyncio.wait(before)
        cells = None
        while not before and cells != shell.execution_count:
            cells = shell.execution_count
            await asyncio.sleep(_QUIET_SECONDS)
        await work()

    _turns.append(task := asyncio.get_running_loop().create_task(turn(_turns[-1:])))
    task.add_done_callback(_turns.remove)
