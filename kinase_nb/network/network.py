"""The public face of the spiking network."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.backends.choice import checked_name
from kinase_nb.files import PathLike
from kinase_nb.network import (
    diagnosis,
    editing,
    feed,
    predicting,
    recipes,
    scores,
    storage,
    transfer,
)
from kinase_nb.network import variables as v
from kinase_nb.network.core import Core
from kinase_nb.network.design import Design, Layer, Path
from kinase_nb.network.initial import new_core
from kinase_nb.network.launch import backend_for
from kinase_nb.network.params import NetworkParams
from kinase_nb.network.recording import Every, Recorder, Recording, Wanted
from kinase_nb.network.training import Lesson, advance, train
from kinase_nb.network.wts import Weights, read_weights
from kinase_nb.patterns import Patterns
from kinase_nb.progress import Progress, meter

if TYPE_CHECKING:
    import pandas as pd


def one_amount(**amounts: int | None) -> tuple[int, Any]:
    """The number and the unit of a step, of which exactly one must be given."""
    given = [
        (checks.whole(unit, n, 0, 2**53), unit) for unit, n in amounts.items() if n is not None
    ]
    if len(given) != 1:
        raise TypeError("Give exactly one of cycles=, trials= and epochs=")
    return given[0]


class Network:
    """Layers of spiking neurons that learn by the kinase rule; docs/network.md is the manual.

    Wherever a network is made, further keywords change fields of its ``NetworkParams``.
    """

    def __init__(
        self,
        layers: Iterable[Layer],
        paths: Iterable[Path],
        params: NetworkParams = NetworkParams(),
        *,
        seed: int = 0,
        backend: BackendName = "auto",
        **changes: Any,
    ) -> None:
        self.backend = checked_name(backend)
        params = checks.instance("params", params, NetworkParams).replace(**changes)
        self._core = new_core(Design(tuple(layers), tuple(paths), params, seed, {}))

    @classmethod
    def _around(cls, core: Core, backend: BackendName) -> Self:
        net = cls.__new__(cls)
        net.backend, net._core = checked_name(backend), core
        return net

    @classmethod
    def _designed(cls, design: Design, backend: BackendName, changes: dict[str, Any]) -> Self:
        design = replace(design, params=design.params.replace(**changes))
        return cls._around(new_core(design), backend)

    @classmethod
    def ra25(cls, seed: int = 0, *, backend: BackendName = "auto", **changes: Any) -> Self:
        """Axon's network for ``kn.tasks.ra25``: Input → Hidden1 ↔ Hidden2 ↔ Output."""
        return cls._designed(recipes.ra25(seed), backend, changes)

    @classmethod
    def for_patterns(
        cls,
        task: Patterns,
        hidden: int | Sequence[int] = (200,),
        seed: int = 0,
        *,
        backend: BackendName = "auto",
        **changes: Any,
    ) -> Self:
        """A network whose coding and settings suit this task. Give it the training rows only."""
        return cls._designed(recipes.for_patterns(task, hidden, seed), backend, changes)

    @classmethod
    def load(cls, path: PathLike, *, backend: BackendName = "auto") -> Self:
        """The network that ``save`` wrote, ready to go on exactly where it stopped."""
        return cls._around(storage.load(path), backend)

    def save(self, path: PathLike) -> None:
        """Write everything, even a trial in progress, to one file."""
        storage.save(self._core, path)

    def save_weights(self, path: PathLike, name: str = "kinase_nb") -> None:
        """Write the weights and the slow averages as Axon's .wts, or .wts.gz."""
        transfer.weights_of(self._core, name).save(path)

    def load_weights(self, weights: PathLike | Weights) -> None:
        """Take Axon's weights. If a layer or a path does not fit, nothing changes."""
        found = weights if isinstance(weights, Weights) else read_weights(weights)
        transfer.load_into(self._core, found)

    def copy(self, **changes: Any) -> Self:
        """An independent twin, with these settings changed."""
        return self._around(editing.with_params(self._core, changes), self.backend)

    def train(
        self,
        task: Patterns,
        epochs: int | None = None,
        *,
        trials_per_epoch: int | None = None,
        shuffle: bool = True,
        stop_early: int = 0,
        progress: Progress = True,
    ) -> "pd.DataFrame":
        """Train, and return a row of scores for each new epoch.

        Parameters
        ----------
        epochs
            By default, enough for 3,000 items or 10 epochs, whichever is more.
        trials_per_epoch
            Items in an epoch, drawn from shuffled passes that run on. By default, one pass.
        stop_early
            Stop after this many epochs in a row with ``err`` 0. True means 2, as in Axon.
        """
        cores, before = [self._core], len(self._core.history)
        lesson = Lesson(task, trials_per_epoch, shuffle)
        train(cores, lesson, epochs, stop_early, backend_for(self.backend, cores), progress)
        return self.history[before:].reset_index(drop=True)

    def step(
        self,
        task: Patterns,
        *,
        cycles: int | None = None,
        trials: int | None = None,
        epochs: int | None = None,
        record: Wanted = (),
        every: Every = "cycle",
        trials_per_epoch: int | None = None,
        shuffle: bool = True,
        progress: Progress = True,
    ) -> Recording:
        """Go on training for some cycles, or to the end of some trials or epochs.

        ``record`` holds names such as "Hidden.Vm", or maps them to an index that picks neurons.
        Variables of synapses, and a neuron's slow averages, always get one row for each trial.
        """
        lesson = Lesson(task, trials_per_epoch, shuffle)
        amount = one_amount(cycles=cycles, trials=trials, epochs=epochs)
        return self._run(self._core, lesson, amount, record, every, progress)

    def test(
        self, task: Patterns, record: Wanted = (), every: Every = "trial", progress: Progress = True
    ) -> Recording:
        """Show each row in turn for a whole trial, outcome included. Nothing learns or changes.

        The result's ``scores`` has a row for each pattern.
        """
        twin = predicting.stand_in(self._core, backend_for(self.backend, [self._core]))
        lesson = Lesson(feed.check_fit(task, twin.design), 1, shuffle=False, learn=False)
        recording = self._run(twin, lesson, (len(task), "trials"), record, every, progress)
        recording.scores = scores.frame(twin.history)
        return recording

    def _run(
        self,
        core: Core,
        lesson: Lesson,
        amount: tuple[int, Any],
        record: Wanted,
        every: Every,
        progress: Progress,
    ) -> Recording:
        lesson.check(core)
        recorder = Recorder(core, record, every, lesson.cycles(core, *amount))
        with meter(progress, "Training" if lesson.learn else "Testing") as report:
            advance(
                [core], lesson, *amount, backend_for(self.backend, [self._core]), report, recorder
            )
        return recorder.result()

    def predict(self, task: Any, *, progress: Progress = True) -> dict[str, Array]:
        """Each target layer's answer to each row, from rest and with no outcome shown.

        ``task`` is ``Patterns``, whose targets are not looked at, or just the inputs.
        """
        design = self._core.design
        task = task if isinstance(task, Patterns) else Patterns(task)
        targets = {x.name: design.coding(x) for x in design.of_kind("target")}
        feed.check_fit(task, design, targets=False)
        backend = backend_for(self.backend, [self._core])
        activity = predicting.minus_phase(self._core, task, list(targets), backend, progress)
        shapes = {name: (len(task), *coding.shape) for name, coding in targets.items()}
        shapes |= {name: values.shape for name, values in task.targets.items()}
        return {name: x.decode(activity[name]).reshape(shapes[name]) for name, x in targets.items()}

    def diagnose(self) -> str:
        """In plain words: is the network learning and, if not, what stands in the way?"""
        return diagnosis.diagnose(self._core)

    def __getitem__(self, name: str) -> Array:
        """A copy of a variable: ``net["Hidden.Vm"]``, or ``net["InputToHidden.Wt"]``."""
        owner, variable = editing.kept(self._core, name)
        values = self._core.read(owner, variable)
        return values[0] if variable in (*v.PER_ITEM, "Tr") and len(values) == 1 else values

    def __setitem__(self, name: str, values: Any) -> None:
        editing.assign(self._core, name, values)

    @property
    def layers(self) -> Mapping[str, Layer]:
        return {layer.name: layer for layer in self._core.design.layers}

    @property
    def paths(self) -> Mapping[str, Path]:
        return {path.name: path for path in self._core.design.paths}

    @property
    def params(self) -> NetworkParams:
        return self._core.design.params

    @property
    def seed(self) -> int:
        return self._core.design.seed

    @property
    def cycle(self) -> int:
        """The ms that have been simulated."""
        return self._core.clock.cycle

    @property
    def history(self) -> "pd.DataFrame":
        """The scores of every epoch so far."""
        return scores.frame(self._core.history, epoch=np.arange(len(self._core.history)))

    def __repr__(self) -> str:
        layers = ", ".join(f"{x.name} {'×'.join(map(str, x.shape))}" for x in self.layers.values())
        return (
            f"Network: {layers}\n  paths: {', '.join(self.paths) or 'none'}\n"
            f"  seed {self.seed}, trained on {self._core.clock.trained:,} items"
        )
