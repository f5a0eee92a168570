"""Run a kernel down the time axis of a signal, in pieces, on any back end."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from numpy.typing import DTypeLike

from kinase_nb import checks
from kinase_nb.arrays import Array, deliver, on_gpu
from kinase_nb.backends import Backend, BackendName, Job, choose
from kinase_nb.backends.base import Kernel
from kinase_nb.progress import Progress, pieces

# "rest": every variable is 0 before the first step. "adapted": as if the first step's input had
# always been there.
Start: TypeAlias = Literal["rest", "adapted"]
STARTS = ("rest", "adapted")

SIGNED = (-checks.LARGEST, checks.LARGEST)
NOT_NEGATIVE = (0.0, checks.LARGEST)


def steps_per_piece(engine: Backend, job: Job) -> int:
    """Short enough to interrupt and, on a CPU, for a piece's rows to stay in cache."""
    row_bytes = max(job.nbytes / job.steps, 1)
    by_time = engine.piece_operations / (job.operations * max(job.lanes, 1000))
    return max(8, int(min(by_time, engine.piece_bytes / row_bytes)))


@dataclass(frozen=True)
class Scan:
    """A kernel of the form ``kernel(lane, *inputs, *outputs, state, params)``.

    Inputs and outputs are (time, lanes). The kernel starts from ``state[k, lane]`` and leaves its
    last values there.
    """

    kernel: Kernel
    inputs: Mapping[str, tuple[float, float] | None]  # each one's limits, unless already checked
    outputs: int
    operations: int

    def __call__(
        self,
        signals: Sequence[Array],
        params: Sequence[float],
        steady: Sequence[float],
        start: Start,
        backend: BackendName,
        dtype: DTypeLike | None,
        progress: Progress,
    ) -> list[Array]:
        """The outputs, shaped like the signals.

        ``steady`` holds, for each state variable, where a first signal of 1 would hold it.
        """
        checks.choice("start", start, STARTS)
        shape, dtype = signals[0].shape, checks.precision(dtype, signals[0])
        steps, lanes = shape[0], math.prod(shape[1:])
        what = f"{next(iter(self.inputs))} of shape {shape}"
        nbytes = steps * lanes * dtype.itemsize * self.outputs
        gpu = on_gpu(*signals)
        job = Job(what, self.kernel, dtype, steps, lanes, self.operations, nbytes, on_gpu=gpu)
        engine = choose(backend, job)
        for (name, limits), signal in zip(self.inputs.items(), signals, strict=True):
            if limits:
                checks.within(name, signal, *limits)

        def rows(signal: Array, piece: slice) -> Array:
            return engine.asarray(signal[piece], dtype).reshape(piece.stop - piece.start, lanes)

        outputs = [engine.xp.empty((steps, lanes), dtype) for _ in range(self.outputs)]
        state = engine.xp.zeros((len(steady), lanes), dtype)
        if start == "adapted":
            state += engine.asarray(steady, dtype)[:, None] * rows(signals[0], slice(0, 1))
        settings = engine.asarray(params, dtype)
        for piece in pieces(steps, steps_per_piece(engine, job), progress, what):
            arrays = [rows(x, piece) for x in signals] + [y[piece] for y in outputs]
            engine.run(self.kernel, lanes, *arrays, state, settings)
        return [deliver(y.reshape(shape), *signals) for y in outputs]
