"""Show a reader the very code that runs."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from IPython.display import display


def show_source(*functions: Callable[..., Any]) -> None:
    """Display these equations, without annotations that only say "a number or an array"."""
    source = "\n".join(inspect.getsource(function) for function in functions)
    source = re.sub(r": Value| -> (Value|tuple\[[Value, ]+\])", "", source)
    source = re.sub(r"\(\n +(.*)\n\):", r"(\1):", source)
    display({"text/markdown": f"```python\n{source}```", "text/plain": source}, raw=True)
