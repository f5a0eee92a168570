"""Tasks with the networks that the notebooks train on them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

from kinase_nb import tasks
from kinase_nb.network.design import Layer, Path
from kinase_nb.network.network import Network
from kinase_nb.network.params import NetworkParams
from kinase_nb.network.recipes import RA25, chain
from kinase_nb.params import TRIAL_MS
from kinase_nb.patterns import Patterns

_STREAM = 10_000  # rows, so that a run of the usual length never meets one twice


@dataclass(frozen=True)
class Setup:
    """``network(seed=…, **changes)`` makes a new network for ``task``."""

    make_task: Callable[[], Patterns]
    network: Callable[..., Network]
    epochs: int  # that it usually takes
    trials_per_epoch: int
    shuffle: bool = True

    @cached_property
    def task(self) -> Patterns:
        return self.make_task()

    @property
    def order(self) -> dict[str, Any]:
        """The keywords for ``train`` and ``step``."""
        return {"trials_per_epoch": self.trials_per_epoch, "shuffle": self.shuffle}

    @classmethod
    def of(cls, task: Patterns, epochs: int = 40) -> Self:
        """For any task, through ``Network.for_patterns``."""
        return cls(lambda: task, partial(Network.for_patterns, task), epochs, max(25, len(task)))


def _classifier(
    shape: tuple[int, int], rate: float, extra: tuple[Path, ...], seed: int = 0, **changes: Any
) -> Network:
    layers = [
        Layer("Input", shape, **RA25["input"]),
        Layer("Hidden", (8, 8), **RA25["hidden"]),
        Layer("Output", (4, 5), **RA25["target"]).replace(nominal=0.25),
    ]
    paths = (*chain(layers, 0.3), *extra)
    return Network(layers, paths, NetworkParams.ra25(lrate=rate), seed=seed, **changes)


# Activity does not outlast a trial, so the memory is a path that takes one trial to cross.
_MEMORY = Path("Hidden", "Hidden", rel=1, delay=TRIAL_MS - 1)

SETUPS = {
    "ra25": Setup(tasks.ra25, Network.ra25, 40, 25),
    "distractors": Setup(
        partial(tasks.distractors, _STREAM), partial(_classifier, (20, 4), 0.06, ()), 20, 100
    ),
    "sum": Setup(
        partial(tasks.distractors, _STREAM, linear=False),
        partial(_classifier, (5, 8), 0.12, ()),
        20,
        100,
    ),
    "sequence": Setup(
        partial(tasks.sequence, _STREAM),
        partial(_classifier, (4, 6), 0.06, (_MEMORY,)),
        20,
        100,
        shuffle=False,
    ),
    "xor": Setup.of(tasks.xor(), 20),
}
