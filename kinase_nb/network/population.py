"""Many networks that train in one call."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.backends.choice import checked_name
from kinase_nb.network import scores
from kinase_nb.network.launch import backend_for
from kinase_nb.network.network import Network, one_amount
from kinase_nb.network.training import Lesson, advance, train
from kinase_nb.patterns import Patterns
from kinase_nb.progress import Progress, meter

if TYPE_CHECKING:
    import pandas as pd


class Population(Sequence[Network]):
    """Each member ends exactly as it would have alone on the same back end.

    Members of the same shape run side by side, whatever their seeds and settings.
    """

    def __init__(self, networks: Iterable[Network], *, backend: BackendName = "auto") -> None:
        self._members = [checks.instance("Each of networks", x, Network) for x in networks]
        if not self._members:
            raise ValueError("A population needs at least one network")
        if len(set(map(id, self._members))) < len(self._members):
            raise ValueError("The same network is in the population twice; use its .copy()")
        self.backend = checked_name(backend)

    def __len__(self) -> int:
        return len(self._members)

    def __getitem__(self, index: Any) -> Any:
        return self._members[index]

    def __repr__(self) -> str:
        return f"Population of {len(self):,} networks"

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
        """Like ``Network.train``, with the columns ``network`` (its index) and ``seed`` added."""
        cores, lesson = [x._core for x in self], Lesson(task, trials_per_epoch, shuffle)
        before = [len(core.history) for core in cores]
        train(cores, lesson, epochs, stop_early, backend_for(self.backend, cores), progress)
        return self._frame(before)

    def step(
        self,
        task: Patterns,
        *,
        cycles: int | None = None,
        trials: int | None = None,
        epochs: int | None = None,
        trials_per_epoch: int | None = None,
        shuffle: bool = True,
        progress: Progress = True,
    ) -> None:
        """Like ``Network.step``, with no recording."""
        cores, lesson = [x._core for x in self], Lesson(task, trials_per_epoch, shuffle)
        amount = one_amount(cycles=cycles, trials=trials, epochs=epochs)
        for core in cores:
            lesson.check(core)
        with meter(progress, "Training") as report:
            advance(cores, lesson, *amount, backend_for(self.backend, cores), report)

    def predict(self, task: Patterns, *, progress: Progress = True) -> dict[str, Array]:
        """Like ``Network.predict``, with an axis of networks first."""
        each = []
        with meter(progress, "Predicting") as report:
            for member in self:
                each.append(member.predict(task, progress=False))
                report(len(each) / len(self))
        return {name: np.array([one[name] for one in each]) for name in each[0]}

    @property
    def history(self) -> "pd.DataFrame":
        """Every epoch of every member."""
        return self._frame([0] * len(self))

    def _frame(self, firsts: list[int]) -> "pd.DataFrame":
        parts = [x._core.history[first:] for x, first in zip(self, firsts, strict=True)]
        lengths = [len(part) for part in parts]
        return scores.frame(
            np.concatenate(parts),
            network=np.repeat(np.arange(len(self)), lengths),
            seed=np.repeat([x.seed for x in self], lengths),
            epoch=np.concatenate([a + np.arange(n) for a, n in zip(firsts, lengths, strict=True)]),
        )
