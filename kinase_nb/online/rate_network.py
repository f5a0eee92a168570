"""Small networks of rate units, trained by error-driven rules with an optional Hebbian share."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from kinase_nb import checks
from kinase_nb.arrays import Array, to_host
from kinase_nb.backends import BackendName
from kinase_nb.backends.choice import checked_name
from kinase_nb.backends.memory import require_memory
from kinase_nb.online import columns as k
from kinase_nb.online import draws
from kinase_nb.online.layer import DivergenceError
from kinase_nb.online.rate_launch import RateDesign, RateLaunch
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
        self.backend = checked_name(backend)
        relu = checks.choice("activation", activation, ("logistic", "relu")) == "relu"
        most = min(self.sizes[1:-1], default=1) - 1
        winners = 0 if winners is None else checks.whole("winners", winners, 1, most)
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
        seeds, *values = np.broadcast_arrays(seeds, *values)
        settings = np.column_stack(values).astype(np.float32)
        contrastive = METHODS.index(rule) >= k.GENEREC and len(self.sizes) > 2
        settings[:, k.FEEDBACK] *= contrastive
        rounds = checks.whole("rounds", rounds, 1, 10_000) if contrastive else 1
        method = METHODS.index(rule)
        self._design = RateDesign(self.sizes, method, rounds, relu, winners, settings, seeds)

        blocks = list(pairwise(self.sizes))
        ranges = checks.within("weights", checks.array("weights", weights))
        if ranges.shape not in ((2,), (len(blocks), 2)):
            raise ValueError(
                f"weights must be (low, high), or {len(blocks)} such pairs, got {ranges}"
            )
        require_memory(f"{len(seeds):,} rate networks of sizes {self.sizes}", self._design.nbytes)
        self.weights, self.biases, self._epochs = [], [], 0
        for n, (block, (low, high)) in enumerate(
            zip(blocks, np.broadcast_to(ranges, (len(blocks), 2)), strict=True)
        ):
            drawn = draws.uniform(np, seeds, draws.PASSES + 1 + n, block)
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

    def _launch(self, inputs: ArrayLike, targets: ArrayLike | None, epochs: int) -> RateLaunch:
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
        backend = self._design.backend_for(self.backend, epochs * len(x))
        launch = RateLaunch(self._design, backend, x, y)
        for n, block in enumerate(pairwise(self.sizes)):
            weights = self._checked(f"weights[{n}]", self.weights[n], block)
            launch.put(n + 1, weights, self._checked(f"biases[{n}]", self.biases[n], block[1:]))
        return launch

    def _checked(self, name: str, values: Any, shape: tuple[int, ...]) -> Array:
        values = checks.within(name, checks.array(name, values), -1e12, 1e12)
        if values.shape != (wanted := (*self._runs, *shape)):
            raise ValueError(f"{name} must have shape {wanted}, got {values.shape}")
        return values.reshape(-1, *shape)

    def _fetch(self, launch: RateLaunch) -> tuple[list[Array], list[Array]]:
        weights, biases = zip(*map(launch.get, range(1, len(self.sizes))), strict=True)
        return list(map(self._shaped, weights)), list(map(self._shaped, biases))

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
        needed = len(frames) * (epochs // every) * self._design.nbytes / 2
        needed += 40 * epochs * len(self._design.seeds)
        require_memory(f"A history of {epochs:,} epochs", needed)
        size, scores, backward = launch.epochs_per_piece(), [], self.rule == "backprop"
        for piece in pieces(epochs, min(size, every), progress, "Training"):
            marks = range(-(-piece.start // every) * every, piece.stop, every)
            cuts = sorted({piece.start, piece.stop, *marks})
            for start, stop in pairwise(cuts):
                scores.append(launch.run(self._epochs + start, stop - start, True, backward))
                if frames and stop % every == 0:
                    frames.append(self._fetch(launch)[0])
        weights, biases = self._fetch(launch)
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
        tape = launch.run(0, 1, learn=False, backward=targets is not None)
        minus, plus, delta = (
            [self._shaped(tape[:, :, row, launch.units(n)]) for n in range(len(self.sizes))]
            for row in (k.MINUS, k.PLUS, k.DELTA)
        )
        return Phases(minus, plus, delta)

    def predict(self, inputs: ArrayLike) -> Array:
        """The output in the minus phase, (pattern, unit)."""
        return self.phases(inputs, None).minus[-1]
