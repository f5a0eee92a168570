"""Ready-made tasks for networks."""

from itertools import combinations

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends.memory import require_memory
from kinase_nb.patterns import Patterns

__all__ = ["associator", "distractors", "lines", "ra25", "random_pairs", "sequence", "xor"]

_ASSOCIATORS = {
    "easy": "1000 0100 0010 0001",
    "hard": "1110 0111 0101 0110",
    "impossible": "1010 0101 1100 0011",
}


def _generator(seed: int, values: int) -> np.random.Generator:
    require_memory(f"A task of {values:,} values", 24 * values)
    return np.random.default_rng(checks.whole("seed", seed, 0, 2**64 - 1))


def _one_hot(values: Array, kinds: int, neurons: int) -> Array:
    return np.eye(kinds)[values].repeat(neurons, axis=-1)


def ra25(seed: int = 0) -> Patterns:
    """Axon's random associator: 25 pairs of 5 × 5 patterns, each with 6 neurons on.

    Any two patterns on one side share at most 3 neurons.
    """
    rng, sides = _generator(seed, 0), []
    for _ in range(2):
        rows: list[Array] = []
        while len(rows) < 25:
            row = rng.permutation(25) < 6
            if all(np.sum(row & other) <= 3 for other in rows):
                rows.append(row)
        sides.append(np.reshape(rows, (25, 5, 5)))
    return Patterns(sides[0], sides[1])


def random_pairs(rows: int = 10, size: int = 100, on: int = 12, seed: int = 0) -> Patterns:
    """Random inputs and targets of ``size`` neurons, ``on`` of them on."""
    rows, size = checks.whole("rows", rows), checks.whole("size", size)
    ordered = np.broadcast_to(np.arange(size) < checks.whole("on", on, 1, size), (2, rows, size))
    return Patterns(*_generator(seed, ordered.size).permuted(ordered, axis=2))


def xor() -> Patterns:
    """Exclusive or, as four rows of two inputs and one target. Use ``Network.for_patterns``."""
    return Patterns([[0, 0], [0, 1], [1, 0], [1, 1]], [[0], [1], [1], [0]])


def distractors(rows: int = 2000, seed: int = 0, *, linear: bool = True) -> Patterns:
    """Each group of inputs shows one of four values, and most groups mean nothing.

    With ``linear``, there are 20 groups and the class is the first one's value. Otherwise there
    are 5, and the class is the sum of the first two, modulo 4. A class has 5 target neurons.
    """
    groups, neurons = (20, 1) if checks.switch("linear", linear) else (5, 2)
    values = _generator(seed, 100 * checks.whole("rows", rows)).integers(4, size=(rows, groups))
    classes = values[:, 0] if linear else values[:, :2].sum(axis=1) % 4
    return Patterns(_one_hot(values, 4, neurons), _one_hot(classes, 4, 5).reshape(rows, 4, 5))


def sequence(rows: int = 2000, seed: int = 0, *, lag: int = 1) -> Patterns:
    """One of four symbols is shown, and the target is the one from ``lag`` rows before.

    Train with ``shuffle=False``. The network needs a memory, such as a path with a long delay.
    """
    symbols = _generator(seed, 44 * checks.whole("rows", rows)).integers(4, size=rows)
    earlier = np.roll(symbols, checks.whole("lag", lag, 0))
    return Patterns(
        _one_hot(symbols, 4, 6).reshape(rows, 4, 6), _one_hot(earlier, 4, 5).reshape(rows, 4, 5)
    )


def associator(difficulty: str = "easy") -> Patterns:
    """The wiki's four patterns of four inputs, in two classes: "easy", "hard" or "impossible"."""
    rows = _ASSOCIATORS[checks.choice("difficulty", difficulty, _ASSOCIATORS)].split()
    return Patterns([[int(bit) for bit in row] for row in rows], np.eye(2)[[0, 0, 1, 1]])


def lines(at_once: int = 2) -> Patterns:
    """Every choice of so many of a 5 × 5 grid's rows and columns. The target names them."""
    chosen = list(combinations(range(10), checks.whole("at_once", at_once, 1, 10)))
    which = np.eye(10)[np.array(chosen)].sum(axis=1)
    return Patterns(np.maximum(which[:, :5, None], which[:, None, 5:]), which)
