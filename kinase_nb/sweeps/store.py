"""Finished runs on the disk: a JSON file for each chunk, in a folder for each study."""

import json
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kinase_nb.files import PathLike, replacing
from kinase_nb.sweeps.digest import digest, own_code
from kinase_nb.sweeps.runs import Columns, Study


class Store:
    """A run is filed under the digest of its own parameters, so chunks and grids may change."""

    def __init__(self, folder: PathLike, study: Study) -> None:
        self._folder = Path(folder).expanduser() / digest([own_code(), study])[:24]
        self._folder.mkdir(parents=True, exist_ok=True)

    def load(self) -> dict[str, Columns]:
        found: dict[str, Any] = {}
        for path in sorted(self._folder.glob("*.json")):
            try:
                found |= json.loads(path.read_bytes())
            except (ValueError, TypeError) as error:
                raise ValueError(
                    f"{path} is damaged ({error}). Delete it to redo its runs."
                ) from None
        return found

    def add(self, runs: Mapping[str, Columns]) -> None:
        if runs:
            with replacing(self._folder / f"{secrets.token_hex(8)}.json") as file:
                file.write(json.dumps(runs).encode())
