"""Refuse a job that cannot fit, before it starts."""

from collections.abc import Callable
from pathlib import Path

_ALWAYS_FITS = 2**26  # bytes; asking the system would cost a small job more than its arithmetic

# A container's limit (Binder's, for one), under cgroups version 2 and version 1.
_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def free_host_bytes() -> int:
    """Main memory that this process can still use."""
    import psutil

    free = psutil.virtual_memory().available
    for path in map(Path, _LIMIT_FILES):
        if path.exists() and (limit := path.read_text().strip()).isdigit():
            free = min(free, int(limit) - psutil.Process().memory_info().rss)
    return free


def require_memory(what: str, needed: float, free: Callable[[], int] = free_host_bytes) -> None:
    """Raise MemoryError if ``what`` needs more bytes than are free."""
    if needed > _ALWAYS_FITS and needed > (left := free()):
        raise MemoryError(
            f"{what} needs {needed / 1e9:,.2f} GB, but {left / 1e9:,.2f} GB is free. "
            "Work on fewer neurons or a shorter time in each call."
        )
