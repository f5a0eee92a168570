"""Choose a file: upload it, at any size, or type its path."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets

from kinase_nb.widgets.script import script

MAX_BYTES = 2 * 10**9


def _served_as_app() -> bool:
    return os.environ.get("SERVER_SOFTWARE", "").lower().startswith("voila")


class Upload(anywidget.AnyWidget):
    """A button. Files go to a folder that lasts until the next upload, or the kernel's end.

    Several files at once stand for their folder, as Phy's do. ``box`` gets the path.
    """

    _esm = script("upload.js")

    def __init__(self, label: str) -> None:
        super().__init__()
        self.box = ipywidgets.Text(description=label, placeholder="none", continuous_update=False)
        self.box.disabled = _served_as_app()
        self.on_error: Callable[[str], None] = lambda _: None
        self._folders: list[tempfile.TemporaryDirectory[str]] = []
        self._room, self._uploaded = 0, ""
        self.on_msg(self._receive)

    def path(self, text: str) -> str:
        """What the box says. A visitor to an app may not read the server's own files."""
        text = text.strip().strip('"')  # Windows copies a path with its quotation marks
        if _served_as_app() and text not in ("", self._uploaded):
            raise PermissionError("In an app, a file must be uploaded")
        return text

    def _receive(self, _widget: object, message: Any, buffers: Any) -> None:
        try:
            self._take(message, buffers)
        except (OSError, ValueError) as error:
            self._room = 0
            self.on_error(f"The upload failed: {error}")
            self.send(False)
        else:
            self.send(True)

    def _take(self, message: Any, buffers: Any) -> None:
        if "start" in message:
            if not 0 <= message["start"] <= MAX_BYTES:
                raise ValueError(
                    f"the limit is {MAX_BYTES / 1e9:g} GB; give the file's path instead"
                )
            for unfinished in self._folders[bool(self._uploaded) :]:
                unfinished.cleanup()
            self._folders[bool(self._uploaded) :] = [tempfile.TemporaryDirectory(prefix="upload-")]
            self._room = message["start"]
            return
        folder = Path(self._folders[-1].name) / "your files"
        folder.mkdir(exist_ok=True)
        if "name" in message:
            self._room -= len(buffers[0])
            if self._room < 0:
                raise ValueError("a file is longer than it was said to be")
            with (folder / Path(message["name"]).name).open("ab") as file:
                file.write(buffers[0])
            return
        while len(self._folders) > 1:
            self._folders.pop(0).cleanup()
        files = list(folder.iterdir())
        self._uploaded = str(files[0] if len(files) == 1 else folder)
        self.box.value = self._uploaded
