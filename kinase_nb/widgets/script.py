"""The widgets' JavaScript and CSS. As text: given paths, anywidget watches them from a thread."""

from pathlib import Path


def text(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def script(name: str) -> str:
    """It must export the ``initialize`` that is put in front of it."""
    return text("script.js") + text(name)
