"""The type that the equations compute with."""

from typing import Any, TypeAlias

# A number, an array or a SIMD vector: anything with arithmetic operators.
Value: TypeAlias = Any
