"""Small networks of rate units, trained by error-driven rules with an optional Hebbian share."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from kinase_nb import checks
from kinase_nb.arrays import Array, to_host
from kinase_nb.backends import NAMES, Backend, BackendName
from kinase_nb.backends.choice import choose_for_teams
from kinase_nb.backends.memory import require_memory
from kinase_nb.online import columns as k
from kinase_nb.online import draws
from kinase_nb.online.layer import DivergenceError
from kinase_nb.online.rate_kernel import rate_kernel
from kinase_nb.online.tiling import tile, untile
from kinase_nb.progress import Progress, pieces
from kinase_nb.results import Result

METHODS = ("delta", "backprop", "generec", "midpoint", "chl")  # in the order of their columns


class RateHistory(Result):
    squared_error: Annotated[Array, "summed over the outputs, for each epoch"]
    err: Annotated[Array, "the share of patterns with an output off by 0.5 or more"]
    accuracy: Annotated[Array, "the share in which the outputs that should be on beat the others"]
    weights: list[Array]  # of each layer, (frame, sender, receiver), if they were recorded


class Phases(Result):
    minus: Annotated[list[Array], "each layer's activity in the minus phase, (pattern, unit)"]
    plus: Annotated[list[Array], "in the plus phase"]
    delta: Annotated[list[Array], "backpropagation's error"]


class RateNetwork:
    """Fully connected layers of logistic units, which learn after every pattern.

    Parameters
    ----------
    sizes
        Of the input, any hidden layers, and the output.
    rule
        "delta" trains the output layer alone. "generec", "midpoint" and "chl" get the hidden
        layers' error from ``feedback`` through the forward weights, over ``rounds`` of settling.
    hebbian
        The share of CPCA in the change of the hidden layers or, if there are none, of the output.
    winners
        If given, inhibition holds this many units of each hidden layer above 0.5.
    weights
        The range of the initial weights: one, or one for each layer after the input.
    seed, learning_rate, hebbian, feedback
        Any may be a sequence, with a value for each run. All results then have an axis of runs
        first, as do ``weights`` and ``biases``, which are lists that may be changed.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        rule: Literal["delta", "backprop", "generec", "midpoint", "chl"] = "chl",
        *,
        learning_rate: ArrayLike = 0.5,
        hebbian: ArrayLike = 0,
        feedback: ArrayLike = 1,
        rounds: int = 20,
        winners: int | None = None,
        activation: Literal["logistic", "relu"] = "logistic",
        weights: ArrayLike = (-1, 1),
        seed: int | Sequence[int] = 0,
        backend: BackendName = "auto",
    ) -> None:
        self.sizes = [checks.whole("Each of sizes", n, 1, 2**24) for n in sizes]
        if len(self.sizes) < 2:
            raise ValueError(f"sizes must name at least an input and an output layer, got {sizes}")
        self.rule = checks.choice("rule", rule, METHODS)
        self.backend = checks.choice("backend", backend, ("auto", *NAMES))
        self._relu = checks.choice("activation", activation, ("logistic", "relu")) == "relu"
        most = min(self.sizes[1:-1], default=1) - 1
        self._winners = 0 if winners is None else checks.whole("winners", winners, 1, most)
        each = {"learning_rate": learning_rate, "hebbian": hebbian, "feedback": feedback}
        values = [
            checks.within(n, checks.array(n, x), 0, 1 if n == "hebbian" else 1e6)
            for n, x in each.items()
        ]
        seeds = draws.seed_array("seed", seed)
        shapes = [x.shape for x in values] + [np.shape(seed)]
        if len(runs := set(shapes) - {()}) > 1 or any(
            len(shape) > 1 or 0 in shape for shape in runs
        ):
            raise ValueError(
                "learning_rate, hebbian, feedback and seed must be numbers or sequences of one "
                f"length, got shapes {shapes}"
            )
        self._runs: tuple[int, ...] = runs.pop() if runs else ()
        self._seeds, *values = np.broadcast_arrays(seeds, *values)
        self._settings = np.column_stack(values).astype(np.float32)
        contrastive = METHODS.index(rule) >= k.GENEREC and len(self.sizes) > 2
        self._settings[:, k.FEEDBACK] *= contrastive
        self._rounds = checks.whole("rounds", rounds, 1, 10_000) if contrastive else 1

        blocks = list(pairwise(self.sizes))
        ranges = checks.within("weights", checks.array("weights", weights))
        if ranges.shape not in ((2,), (len(blocks), 2)):
            raise ValueError(
                f"weights must be (low, high), or {len(blocks)} such pairs, got {ranges}"
            )
        self._bytes = 40 * len(self._seeds) * sum(a * (b + 32) for a, b in blocks)
        require_memory(f"{len(self._seeds):,} rate networks of sizes {self.sizes}", self._bytes)
        self.weights, self.biases, self._epochs = [], [], 0
        for n, (block, (low, high)) in enumerate(
            zip(blocks, np.broadcast_to(ranges, (len(blocks), 2)), strict=True)
        ):
            drawn = draws.uniform(np, self._seeds, draws.PASSES + 1 + n, block)
            self.weights.append(self._shaped(low + (high - low) * drawn.astype(float)))
            self.biases.append(np.zeros((*self._runs, block[1])))

    def __repr__(self) -> str:
        runs = f", {self._runs[0]:,} runs" if self._runs else ""
        return f"RateNetwork {'–'.join(map(str, self.sizes))}, {self.rule}{runs}"

    def _shaped(self, values: Array) -> Array:
        return values.astype(float) if self._runs else values[0].astype(float)

    def _rows(self, name: str, values: ArrayLike, size: int, *limits: float) -> Array:
        table = to_host(checks.within(name, checks.series(name, values), *limits))
        if table[0].size != size:
            raise ValueError(f"{name} must have {size} values in a row, got shape {table.shape}")
        return table.reshape(len(table), size)

    def _launch(self, inputs: ArrayLike, targets: ArrayLike | None, epochs: int) -> "_Launch":
        x = self._rows("inputs", inputs, self.sizes[0])
        y = self._rows(
            "targets",
            np.zeros((len(x), self.sizes[-1])) if targets is None else targets,
            self.sizes[-1],
            0,
            1,
        )
        if len(x) != len(y):
            raise ValueError(f"inputs has {len(x):,} rows, but targets has {len(y):,}")
        return _Launch(self, x, y, epochs)

    def train(
        self,
        inputs: ArrayLike,
        targets: ArrayLike,
        epochs: int = 100,
        *,
        record_every: int | None = None,
        progress: Progress = True,
    ) -> RateHistory:
        """Each epoch is a shuffled pass. The scores are those met on the way.

        The weights are recorded at the start and after every ``record_every`` epochs.
        """
        launch = self._launch(inputs, targets, checks.whole("epochs", epochs))
        every = epochs if record_every is None else checks.whole("record_every", record_every)
        frames = [self.weights] * (record_every is not None)
        needed = len(frames) * (epochs // every) * self._bytes / 2 + 40 * epochs * len(self._seeds)
        require_memory(f"A history of {epochs:,} epochs", needed)
        size, scores = launch.epochs_per_piece(), []
        for piece in pieces(epochs, min(size, every), progress, "Training"):
            cuts = sorted(
                {
                    piece.start,
                    piece.stop,
                    *range(-(-piece.start // every) * every, piece.stop, every),
                }
            )
            for start, stop in pairwise(cuts):
                scores.append(launch.run(self._epochs + start, stop - start, learn=True))
                if frames and stop % every == 0:
                    frames.append(launch.fetch()[0])
        weights, biases = launch.fetch()
        if not all(np.abs(x).max() < 1e12 for x in weights):
            raise DivergenceError(
                "The weights grew without bound, so the network was left as it was. Lower "
                "learning_rate, or scale the inputs to lie near 0 to 1."
            )
        self.weights, self.biases, self._epochs = weights, biases, self._epochs + epochs
        by_score = np.moveaxis(self._shaped(np.concatenate(scores, axis=1)), -1, 0)
        recorded = [np.stack(layer, axis=-3) for layer in zip(*frames, strict=True)]
        return RateHistory(
            by_score[k.SQUARED_ERROR], by_score[k.ERR], by_score[k.ACCURACY], recorded
        )

    def phases(self, inputs: ArrayLike, targets: ArrayLike | None) -> Phases:
        """Both phases for each pattern, and backpropagation's error. Nothing learns."""
        launch = self._launch(inputs, targets, 1)
        tape = launch.run(0, 1, learn=False)
        minus, plus, delta = (
            [self._shaped(tape[:, :, row, launch.units(n)]) for n in range(len(self.sizes))]
            for row in (k.MINUS, k.PLUS, k.DELTA)
        )
        return Phases(minus, plus, delta)

    def predict(self, inputs: ArrayLike) -> Array:
        """The output in the minus phase, (pattern, unit)."""
        return self.phases(inputs, None).minus[-1]


class _Launch:
    """A network's weights and some patterns, tiled on a back end."""

    def __init__(self, net: RateNetwork, inputs: Array, targets: Array, epochs: int) -> None:
        self.net, self.count, runs, sizes = net, len(inputs), len(net._seeds), net.sizes
        numpy_seconds = 5e-6 * epochs * runs * self.count * (net._rounds + 2) * sum(sizes)
        self.backend: Backend = choose_for_teams(net.backend, 32 * runs, net._bytes, numpy_seconds)
        backend, self.width = self.backend, self.backend.tile_for(max(sizes[1:]))
        self.ends = list(accumulate((-(-n // self.width) for n in sizes), initial=0))
        tiles = np.diff(self.ends)
        self.rows = [0, *accumulate((tiles[1:] * sizes[:-1]).tolist(), initial=0)]
        table = [self.ends[:-1], self.ends[1:], sizes, self.rows[:-1], [tiles[0]] * len(sizes)]
        self.layers = backend.asarray(np.transpose(table), np.int64)

        self.state = backend.empty((runs, len(k.UNIT), self.ends[-1], self.width), np.float32)
        self.flat = self.state.reshape(runs, len(k.UNIT), -1)
        self.flat.fill(0)
        self.synapses = backend.empty((runs, self.rows[-1], self.width), np.float32)
        for n, size in enumerate(sizes):
            self.flat[:, k.PLACE, self.units(n)] = backend.asarray(1 + np.arange(size))
        for n, (weights, biases) in enumerate(zip(net.weights, net.biases, strict=True), 1):
            weights = self._checked(f"weights[{n - 1}]", weights, sizes[n - 1 : n + 1])
            tiled = tile(backend, weights.swapaxes(1, 2), self.width)
            self.synapses[:, self.rows[n] : self.rows[n + 1]] = tiled.reshape(runs, -1, self.width)
            self.flat[:, k.BIAS, self.units(n)] = self._checked(
                f"biases[{n - 1}]", biases, sizes[n : n + 1]
            )
        both = np.zeros((self.count, tiles[0] * self.width + sizes[-1], 1), np.float32)
        both[:, : sizes[0], 0], both[:, -sizes[-1] :, 0] = inputs, targets
        self.patterns = tile(backend, backend.asarray(both), self.width)

    def _checked(self, name: str, values: Any, shape: list[int]) -> Array:
        values = checks.within(name, checks.array(name, values), -1e12, 1e12)
        if values.shape != (wanted := (*self.net._runs, *shape)):
            raise ValueError(f"{name} must have shape {wanted}, got {values.shape}")
        return self.backend.asarray(values.reshape(-1, *shape), np.float32)

    def units(self, layer: int) -> slice:
        first = self.ends[layer] * self.width
        return slice(first, first + self.net.sizes[layer])

    def epochs_per_piece(self) -> int:
        work = (self.synapses.size + 20 * self.state.size) * self.count * 4 * (self.net._rounds + 2)
        return max(1, min(int(self.backend.piece_operations // work), 2**20 // self.count))

    def run(self, first_epoch: int, epochs: int, learn: bool) -> Array:
        """Returns the scores; or without learning, each pattern's rows of every unit."""
        net, backend, runs, tiles = self.net, self.backend, len(self.state), self.ends[-1]
        shape = runs, 1 if learn else self.count, k.BACK, tiles, self.width
        require_memory("The activities of all the patterns", 12 * np.prod(shape, dtype=float))
        tape = backend.empty(shape, np.float32)
        scores = backend.empty((runs, epochs, 3), np.float32)
        scratch = backend.xp.zeros((runs, tiles, 2, self.width), np.float32)
        plan = [epochs, self.count, len(net.sizes), self.width, METHODS.index(net.rule)]
        plan += [net._rounds, net._relu, net._winners, learn]
        order = draws.passes(self.count, first_epoch * self.count, epochs * self.count, learn)
        plain = (
            self.flat,
            backend.asarray(plan, np.int64),
            self.layers,
            backend.asarray(net._settings),
            backend.asarray(order),
            draws.labels(backend.xp, net._seeds, self.count, learn),
            scores,
        )
        tiled = self.state, self.synapses, scratch, self.patterns, tape
        backend.run_teams(rate_kernel, runs, 1, tiled, plain)
        return to_host(scores) if learn else to_host(tape).reshape(*shape[:3], -1)

    def fetch(self) -> tuple[list[Array], list[Array]]:
        net, weights, biases = self.net, [], []
        for n, (senders, size) in enumerate(pairwise(net.sizes), 1):
            rows = self.synapses[:, self.rows[n] : self.rows[n + 1]]
            tiled = to_host(rows).reshape(len(rows), -1, senders, self.width)
            weights.append(net._shaped(untile(tiled, size).swapaxes(1, 2)))
            biases.append(net._shaped(to_host(self.flat[:, k.BIAS, self.units(n)])))
        return weights, biases
