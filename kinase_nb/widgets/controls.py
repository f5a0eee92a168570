"""The controls of an explorer. A label holds the unit."""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> Any:
    """Whole numbers if ``step`` is an int."""
    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    return kind(value=value, min=low, max=high, step=step, description=label)


def notches(label: str, value: float | str, options: Sequence[float | str]) -> Any:
    """A slider that stops only at these values."""
    return ipywidgets.SelectionSlider(value=value, options=options, description=label)


def menu(label: str, options: Mapping[str, Any]) -> Any:
    """The first option is the default."""
    return ipywidgets.Dropdown(options=list(options.items()), description=label)


def text(label: str, placeholder: str) -> Any:
    """It reports when the reader has finished typing."""
    return ipywidgets.Text(description=label, placeholder=placeholder, continuous_update=False)


def switch(label: str, value: bool) -> Any:
    return ipywidgets.Checkbox(value, description=label, indent=False)


def start_menu() -> Any:
    return menu("Start", {"from rest (all 0)": "rest", "adapted": "adapted"})


def seed_slider() -> Any:
    return slider("Random seed", 0, 0, 20)
