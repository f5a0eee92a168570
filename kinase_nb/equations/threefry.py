"""Threefry-2x32 with 20 rounds, a counter-based random number generator.

Salmon, Moraes, Dror and Shaw (2011), "Parallel random numbers: as easy as 1, 2, 3". A draw is a
hash of (seed, stream, step), so it does not depend on the back end, the thread count or the
order of the work. All values are uint32 and wrap around.
"""

import numpy as np

from kinase_nb.equations.value import Value

# Typed, since cupyx.jit will not mix signed and unsigned integers.
R0, R1, R2, R3, R4, R5, R6, R7 = np.array([13, 15, 26, 6, 17, 29, 16, 24], np.uint32)  # rotations
BITS = np.uint32(32)


def _round(a: Value, b: Value, turn: Value) -> tuple[Value, Value]:
    a = a + b
    return a, ((b << turn) | (b >> (BITS - turn))) ^ a


def _four_rounds(
    a: Value, b: Value, first: Value, second: Value, third: Value, fourth: Value
) -> tuple[Value, Value]:
    a, b = _round(a, b, first)
    a, b = _round(a, b, second)
    a, b = _round(a, b, third)
    return _round(a, b, fourth)


def threefry(key0: Value, key1: Value, stream: Value, step: Value) -> tuple[Value, Value]:
    """Two random 32-bit words for this key and counter."""
    key2 = key0 ^ key1 ^ 0x1BD11BDA
    a, b = _four_rounds(stream + key0, step + key1, R0, R1, R2, R3)
    a, b = _four_rounds(a + key1, b + (key2 + np.uint32(1)), R4, R5, R6, R7)
    a, b = _four_rounds(a + key2, b + (key0 + np.uint32(2)), R0, R1, R2, R3)
    a, b = _four_rounds(a + key0, b + (key1 + np.uint32(3)), R4, R5, R6, R7)
    a, b = _four_rounds(a + key1, b + (key2 + np.uint32(4)), R0, R1, R2, R3)
    return a + key2, b + (key0 + np.uint32(5))


def uniform(word: Value) -> Value:
    """A float32 strictly between 0 and 1. No step rounds, so every back end gets the same."""
    return (np.float32(word >> 9) + 0.5) * 2.0**-23
