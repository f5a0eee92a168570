"""The base of every result: it prints as a short table, in a terminal and in a notebook."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from html import escape
from typing import Any, dataclass_transform


def show_number(value: Any) -> str:
    """Four significant digits, with rounding noise around zero shown as 0."""
    return f"{round(float(value), 12) + 0.0:.4g}"


def summarise(value: Any) -> str:
    """One short line for a number, an array or a mapping of them."""
    if isinstance(value, Result):
        return f"a {type(value).__name__}"
    if isinstance(value, Mapping):
        return "; ".join(f"{key} {summarise(item)}" for key, item in value.items())
    if isinstance(value, list) and value and hasattr(value[0], "shape"):
        return f"{len(value)} arrays"
    if isinstance(value, float) or getattr(value, "shape", None) == ():
        return show_number(value)
    if not hasattr(value, "shape"):
        return f"{value:,}" if isinstance(value, int) else str(value)
    if 0 < value.size <= 4 and value.ndim == 1:
        return f"[{', '.join(map(show_number, value))}]"
    size = " × ".join(map(str, value.shape)) + " values"
    if value.size == 0:
        return size
    return f"{size}, {show_number(value.min())} to {show_number(value.max())}"


@dataclass_transform(eq_default=False, frozen_default=True)
@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A subclass is a frozen dataclass. It prints the fields that are ``Annotated`` with words."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, repr=False, eq=False)(cls)

    def _rows(self) -> list[tuple[str, str, str]]:
        return [
            (f".{field.name}", summarise(getattr(self, field.name)), meaning)
            for field in fields(self)
            for meaning in getattr(field.type, "__metadata__", ())
        ]

    def __repr__(self) -> str:
        rows = self._rows()
        width = max(len(name) for name, _, _ in rows)
        lines = (f"  {name:{width}}  {meaning}: {value}" for name, value, meaning in rows)
        return "\n".join([type(self).__name__, *lines])

    def _repr_html_(self) -> str:
        left = 'style="text-align:left"'
        body = "".join(
            f"<tr><td {left}><code>{escape(name)}</code></td>"
            f"<td {left}>{escape(meaning)}</td><td {left}>{escape(value)}</td></tr>"
            for name, value, meaning in self._rows()
        )
        return f'<table><tr><th colspan="3" {left}>{type(self).__name__}</th></tr>{body}</table>'
