"""One run of the network lab: networks that advance together, and what a reader can look at."""

import time
from typing import Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.experiments.setups import Setup
from kinase_nb.network.population import Population

TRACES = ("Spike", "Vm", "VmDend", "CaSyn", "LearnCa", "LearnCaP", "LearnCaD")
_SNAPSHOT_BYTES = 2**25


class LabRun:
    """The first seed's network, ``net``, is the one on show.

    Attributes
    ----------
    traces
        Each of ``TRACES`` for all its neurons, from the start of the trial in progress or just
        ended, by names such as "Hidden.Vm".
    last
        Each path's ``Syn`` and ``DWt`` in the last trial that ended.
    snapshots
        Each path's ``Wt`` and ``SWt``, by the number of trials done. Old ones are thinned out.
    """

    def __init__(self, setup: Setup, seeds: int = 1, **changes: Any) -> None:
        self.setup, self.changes = setup, changes
        self.nets = [setup.network(seed=n, **changes) for n in range(checks.whole("seeds", seeds))]
        self.net = net = self.nets[0]
        self.traces = {
            f"{layer.name}.{name}": np.zeros((0, layer.size), np.float32)
            for layer in net.layers.values()
            for name in TRACES
        }
        self.last = {f"{x}.{n}": 0 * net[f"{x}.Wt"] for x in net.paths for n in ("Syn", "DWt")}
        self.snapshots: dict[int, dict[str, Array]] = {}
        self._gap, self._trial_seconds = 1, 1.0
        self._snapshot()

    @property
    def trials(self) -> int:
        """That have ended."""
        return self.net.cycle // self.net.params.trial_ms

    def cycles_to_end(self, unit: str, count: int = 1) -> int:
        """Of so many trials or epochs, counting the one in progress."""
        trials = {"trial": 1, "epoch": self.setup.trials_per_epoch}[unit]
        length = trials * self.net.params.trial_ms
        return count * length - self.net.cycle % length

    def advance(self, cycles: int, seconds: float = np.inf) -> int:
        """Run these cycles or, if they would take longer than ``seconds``, fewer whole trials.

        Returns the cycles that are left.
        """
        net, length, began = self.net, self.net.params.trial_ms, time.perf_counter()
        affordable = max(1, int(min(seconds / self._trial_seconds, 2**31)))
        now = min(cycles, self.cycles_to_end("trial", affordable))
        stop = net.cycle + now
        unseen = max(0, (stop - 1) // length * length - net.cycle)  # up to the last trial's start
        how = {**self.setup.order, "progress": False}
        if len(self.nets) > 1:
            Population(self.nets[1:]).step(self.setup.task, cycles=now, **how)
        if unseen:
            net.step(self.setup.task, cycles=unseen, **how)
        kept = net.cycle % length
        record = net.step(
            self.setup.task, cycles=now - unseen, record=[*self.traces, *self.last], **how
        )
        self.traces = {name: np.vstack([x[:kept], record[name]]) for name, x in self.traces.items()}
        if stop % length == 0:
            self.last = {name: record[name][0] for name in self.last}
            self._trial_seconds = (time.perf_counter() - began) * length / max(now, length)
        self._snapshot()
        return cycles - now

    def _snapshot(self) -> None:
        older = list(self.snapshots)[-2:]
        if len(older) == 2 and older[1] - older[0] < self._gap:
            del self.snapshots[older[1]]
        weights = {f"{x}.{n}": self.net[f"{x}.{n}"] for x in self.net.paths for n in ("Wt", "SWt")}
        self.snapshots[self.trials] = weights
        room = max(4, _SNAPSHOT_BYTES // sum(x.nbytes for x in weights.values()))
        if len(self.snapshots) > room:
            *rest, newest = self.snapshots
            self.snapshots = {n: self.snapshots[n] for n in (*rest[::2], newest)}
            self._gap = max(1, self.trials // len(self.snapshots))

    def curves(self, score: str) -> Array:
        """(seed, epoch)"""
        return Population(self.nets).history[score].to_numpy().reshape(len(self.nets), -1)
