"""Put rate networks and their patterns on a back end, and launch the kernel on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from kinase_nb.arrays import Array, to_host
from kinase_nb.backends import Backend
from kinase_nb.backends.choice import choose_for_teams
from kinase_nb.backends.memory import require_memory
from kinase_nb.online import columns as k
from kinase_nb.online import draws
from kinase_nb.online.rate_kernel import rate_kernel
from kinase_nb.online.tiling import tile, untile


@dataclass(frozen=True)
class RateDesign:
    """All that training does not change. ``settings`` and ``seeds`` have a row for each run."""

    sizes: Sequence[int]
    method: int
    rounds: int
    relu: bool
    winners: int  # 0 for no inhibition
    settings: Array
    seeds: Array

    @property
    def nbytes(self) -> int:
        return 40 * len(self.seeds) * sum(a * (b + 32) for a, b in pairwise(self.sizes))

    def backend_for(self, name: str, patterns: int) -> Backend:
        runs = len(self.seeds)
        numpy_seconds = 5e-6 * runs * patterns * (self.rounds + 2) * sum(self.sizes)
        return choose_for_teams(name, 32 * runs, self.nbytes, numpy_seconds)


class RateLaunch:
    """The networks start with no weights; see ``put``. Every array has an axis of runs first."""

    def __init__(self, design: RateDesign, backend: Backend, inputs: Array, targets: Array) -> None:
        self.design, self.backend, self.count = design, backend, len(inputs)
        runs, sizes = len(design.seeds), design.sizes
        self.width = backend.tile_for(max(sizes[1:]))
        self.ends = list(accumulate((-(-n // self.width) for n in sizes), initial=0))
        tiles = np.diff(self.ends)
        self.rows = [0, *accumulate((tiles[1:] * sizes[:-1]).tolist(), initial=0)]
        table = [self.ends[:-1], self.ends[1:], sizes, self.rows[:-1], [tiles[0]] * len(sizes)]
        self.layers = backend.asarray(np.array(table).T, np.int64)
        self.state = backend.empty((runs, len(k.UNIT), self.ends[-1], self.width), np.float32)
        self.flat = self.state.reshape(runs, len(k.UNIT), -1)
        self.flat.fill(0)
        self.synapses = backend.empty((runs, self.rows[-1], self.width), np.float32)
        for n, size in enumerate(sizes):
            self.flat[:, k.PLACE, self.units(n)] = backend.asarray(1 + np.arange(size))
        both = np.zeros((self.count, tiles[0] * self.width + sizes[-1], 1), np.float32)
        both[:, : sizes[0], 0], both[:, -sizes[-1] :, 0] = inputs, targets
        self.patterns = tile(backend, backend.asarray(both), self.width)

    def units(self, layer: int) -> slice:
        first = self.ends[layer] * self.width
        return slice(first, first + self.design.sizes[layer])

    def put(self, layer: int, weights: Array, biases: Array) -> None:
        """Those that lead into this layer."""
        weights, biases = (self.backend.asarray(x, np.float32) for x in (weights, biases))
        tiled = tile(self.backend, weights.swapaxes(1, 2), self.width)
        rows = slice(*self.rows[layer : layer + 2])
        self.synapses[:, rows] = tiled.reshape(len(weights), -1, self.width)
        self.flat[:, k.BIAS, self.units(layer)] = biases

    def get(self, layer: int) -> tuple[Array, Array]:
        senders, size = self.design.sizes[layer - 1 : layer + 1]
        rows = to_host(self.synapses[:, self.rows[layer] : self.rows[layer + 1]])
        weights = untile(rows.reshape(len(rows), -1, senders, self.width), size).swapaxes(1, 2)
        return weights, to_host(self.flat[:, k.BIAS, self.units(layer)])

    def epochs_per_piece(self) -> int:
        each = (self.synapses.size + 20 * self.state.size) * 4 * (self.design.rounds + 2)
        return max(1, int(min(self.backend.piece_operations // each, 2**20) // self.count))

    def run(self, first_epoch: int, epochs: int, learn: bool, backward: bool) -> Array:
        """Returns the scores; or without learning, each pattern's rows of every unit.

        ``backward`` works out backpropagation's error.
        """
        design, backend, runs, tiles = self.design, self.backend, len(self.state), self.ends[-1]
        shape = runs, 1 if learn else self.count, k.BACK, tiles, self.width
        require_memory("The activities of all the patterns", 12 * np.prod(shape, dtype=float))
        tape = backend.empty(shape, np.float32)
        scores = backend.empty((runs, epochs, 3), np.float32)
        scratch = backend.xp.zeros((runs, tiles, 2, self.width), np.float32)
        plan = [epochs, self.count, len(design.sizes), self.width, design.method]
        plan += [design.rounds, design.relu, design.winners, learn, backward]
        order = draws.passes(self.count, first_epoch * self.count, epochs * self.count, learn)
        plain = (
            self.flat,
            backend.asarray(plan, np.int64),
            self.layers,
            backend.asarray(design.settings),
            backend.asarray(order),
            draws.labels(backend.xp, design.seeds, self.count, learn),
            scores,
        )
        tiled = self.state, self.synapses, scratch, self.patterns, tape
        backend.run_teams(rate_kernel, runs, 1, tiled, plain)
        return to_host(scores) if learn else to_host(tape).reshape(*shape[:3], -1)
