"""Open the user's files, and write one so that a failure leaves the old one as it was."""

import gzip
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]


def existing(path: PathLike) -> Path:
    file = Path(path).expanduser()
    if not file.exists():
        raise FileNotFoundError(f"There is no file or folder {str(path)!r}")
    return file


def is_packed(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def suffix(path: Path) -> str:
    """In lower case, and before any .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def opened(path: Path, mode: str, **how: Any) -> Any:
    """For reading; through gzip if the name ends in .gz."""
    opener: Any = gzip.open if is_packed(path) else open
    return opener(path, mode, **how)


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """The new file takes the old one's place only when it is whole and on the disk."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot save {path}: there is no folder {target.parent}")
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode & 0o777)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
