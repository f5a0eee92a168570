"""Advance networks through a task, in pieces between which they are whole and can be stopped."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array, to_host
from kinase_nb.backends import Backend
from kinase_nb.network import feed, scores, slow
from kinase_nb.network.core import Clock, Core
from kinase_nb.network.launch import Launcher
from kinase_nb.network.recording import Recorder, Tape
from kinase_nb.patterns import Patterns
from kinase_nb.progress import Progress, meter, part, uninterrupted

Unit = Literal["cycles", "trials", "epochs"]
USUAL_EPOCHS, USUAL_ITEMS = 10, 3000  # training lasts for whichever is more, unless told
_started: set[str] = set()


@dataclass(frozen=True)
class Lesson:
    """A task, and how it is presented."""

    task: Patterns
    per_epoch: int | None = None
    shuffle: bool = True
    learn: bool = True

    def check(self, core: Core) -> None:
        feed.check_fit(self.task, core.design)
        checks.switch("shuffle", self.shuffle)
        if self.per_epoch is not None:
            checks.whole("trials_per_epoch", self.per_epoch)
        if (batch := core.design.params.batch) > (items := self.per_epoch or len(self.task)):
            raise ValueError(
                f"An epoch of {items} items is shorter than one batch of {batch}. "
                "Use a smaller batch, or a larger trials_per_epoch."
            )

    def begin(self, clock: Clock) -> Clock:
        """A task or an epoch of another size starts a new pass and a new epoch."""
        rows, per_epoch = len(self.task), self.per_epoch or len(self.task)
        if (rows, per_epoch) == (clock.rows, clock.per_epoch):
            return clock
        drawn = -(-clock.drawn // rows) * rows
        return replace(clock, rows=rows, drawn=drawn, per_epoch=per_epoch, in_epoch=0)

    def cycles(self, core: Core, count: int, unit: Unit) -> int:
        """The cycles up to the end of so many trials or epochs, counting the one in progress."""
        params, clock = core.design.params, self.begin(core.clock)
        if unit == "cycles" or count == 0:
            return count
        if unit == "epochs":
            count = -(-(count * clock.per_epoch - clock.in_epoch) // params.batch)
        return count * params.trial_ms - clock.cycle % params.trial_ms


def train(
    cores: Sequence[Core],
    lesson: Lesson,
    epochs: int | None,
    stop_early: int,
    backend: Backend,
    progress: Progress,
) -> None:
    """Train for some epochs, each network only until it has had ``stop_early`` clean ones."""
    for core in cores:
        lesson.check(core)
    if epochs is None:
        epochs = max(USUAL_EPOCHS, -(-USUAL_ITEMS // (lesson.per_epoch or len(lesson.task))))
    checks.whole("epochs", epochs, 0)
    clean = (
        2 * stop_early
        if isinstance(stop_early, bool)
        else checks.whole("stop_early", stop_early, 0)
    )
    with meter(progress, "Training") as report:
        if not clean:
            advance(cores, lesson, epochs, "epochs", backend, report)
            return
        for epoch in range(epochs):
            advance(cores, lesson, 1, "epochs", backend, part(report, epoch, epoch + 1, epochs))
            cores = [x for x in cores if epoch + 1 < clean or x.history[-clean:, 0].any()]
            if not cores:
                break


def advance(
    cores: Sequence[Core],
    lesson: Lesson,
    count: int,
    unit: Unit,
    backend: Backend,
    report: Callable[[float], None],
    recorder: Recorder | None = None,
) -> None:
    """Networks that differ only in their seeds and settings run in the same launches."""
    groups = defaultdict(list)
    for core in cores:
        core.retile(backend.tile)
        design, clock = core.design, lesson.begin(core.clock)
        pace = design.params.slow_every, design.params.exponent
        groups[core.layout.key, feed.coding_key(design), clock, pace].append(core)
    done = 0
    for group in groups.values():
        cycles, run = lesson.cycles(group[0], count, unit), _Run(group, lesson, backend, recorder)
        try:
            left = cycles
            while left:
                with uninterrupted():
                    left -= run.piece(left)
                report((done + len(group) * (1 - left / cycles)) / len(cores))
        finally:
            with uninterrupted():
                run.finish()
        done += len(group)


class _Run:
    def __init__(
        self, cores: Sequence[Core], lesson: Lesson, backend: Backend, recorder: Recorder | None
    ) -> None:
        self.cores, self.lesson, self.recorder, self.backend = cores, lesson, recorder, backend
        self.launcher = Launcher(
            cores, lesson.task, backend, recorder.variables if recorder else set()
        )
        self.layout, self.designs = cores[0].layout, [core.design for core in cores]
        self.params, self.clock = self.designs[0].params, lesson.begin(cores[0].clock)
        self.targets = self.designs[0].of_kind("target")
        self.seeds = tuple(design.seed for design in self.designs)
        decays = [(d.params.lrate_decay or np.inf, d.params.lrate_floor) for d in self.designs]
        self.decay, self.floor = np.array(decays).T[:, :, None]
        self.sums = np.array([core.epoch_sums for core in cores])
        self.epochs: list[Array] = []

        wanted = {"cycle": [], "trial": [(x.name, n) for x in self.targets for n in scores.NEEDED]}
        if recorder:
            wanted[recorder.every] += recorder.taped.values()
        self.tapes = [Tape(self.layout, pairs) for pairs in wanted.values()]
        items = len(cores) * self.params.batch
        by_work = backend.piece_operations / (items * self.launcher.item_operations)
        taped = self.params.trial_ms * self.tapes[0].bytes_per_item + self.tapes[1].bytes_per_item
        self.most_trials = min(by_work, backend.piece_bytes / max(1, items * taped))
        if recorder and recorder.untaped:
            self.most_trials = min(self.most_trials, 1)
        if backend.name not in _started:  # compile now, while Ctrl-C can still get through
            self.launcher.run(0, 0, np.zeros((len(cores), 1, self.params.batch)), None, self.tapes)
            _started.add(backend.name)

    def piece(self, left: int) -> int:
        """Run some of the cycles left, at most to the next slow change. Returns how many."""
        clock, params, batch = self.clock, self.params, self.params.batch
        length, into = params.trial_ms, clock.cycle % params.trial_ms
        due = min(
            params.slow_every - clock.since_slow, slow.INHIBITION_EVERY - clock.since_inhibition
        )
        limit = max(1, min(-(-due // batch), int(self.most_trials)))
        cycles = min(left, limit * length - into, max(1, int(self.most_trials * length)))
        begun, ended = -(-(into + cycles) // length), (into + cycles) // length

        order = feed.draw(self.seeds, clock.rows, clock.drawn, begun * batch, self.lesson.shuffle)
        trained = clock.trained + batch * np.arange(begun)
        rates = np.maximum(1 - trained / self.decay, self.floor) if self.lesson.learn else None
        order = order.reshape(len(self.cores), begun, batch)
        by_cycle, by_trial = self.launcher.run(clock.cycle, cycles, order, rates, self.tapes)
        by_trial, items = to_host(by_trial[:, :ended]), ended * batch
        self.clock = replace(clock, cycle=clock.cycle + cycles, drawn=clock.drawn + items)
        if ended:
            self._score(by_trial, ended)
            if self.lesson.learn:
                self._count_training(items)
        if recorder := self.recorder:
            if recorder.every == "cycle":
                recorder.take_tape(self.tapes[0], by_cycle)
            elif ended:
                recorder.take_tape(self.tapes[1], by_trial)
            if ended:
                recorder.take_arrays(self.launcher.arrays)
        return cycles

    def _score(self, tape: Array, trials: int) -> None:
        layers = [
            (
                self.designs[0].coding(layer),
                {name: self.tapes[1].read(tape, layer.name, name) for name in scores.NEEDED},
            )
            for layer in self.targets
        ]
        each = scores.score(layers, (len(self.cores), trials, self.params.batch))
        each = each.reshape(len(self.cores), -1, len(scores.SCORES))
        filled, per_epoch = self.clock.in_epoch, self.clock.per_epoch
        while each.shape[1]:
            now, each = each[:, : per_epoch - filled], each[:, per_epoch - filled :]
            # Item by item, so that the sum does not depend on where the pieces end.
            so_far = self.sums[:, None] if filled else np.zeros_like(now[:, :1])
            self.sums = np.concatenate([so_far, now], axis=1).cumsum(axis=1)[:, -1]
            filled = (filled + now.shape[1]) % per_epoch
            if not filled:
                self.epochs.append(self.sums / per_epoch)
        self.clock = replace(self.clock, in_epoch=filled)

    def _count_training(self, items: int) -> None:
        clock, arrays = self.clock, self.launcher.arrays
        since_slow, since_inhibition = clock.since_slow + items, clock.since_inhibition + items
        if since_slow >= self.params.slow_every:
            slow.slow_step(arrays, self.layout, self.designs, self.backend.piece_bytes // 256)
            since_slow = 0
        if since_inhibition >= slow.INHIBITION_EVERY:
            slow.adapt_inhibition(arrays["shared"], self.layout, self.designs)
            since_inhibition = 0
        counts = {"since_slow": since_slow, "since_inhibition": since_inhibition}
        self.clock = replace(clock, trained=clock.trained + items, **counts)

    def finish(self) -> None:
        self.launcher.fetch()
        epochs = np.reshape(self.epochs, (-1, *self.sums.shape))
        for index, core in enumerate(self.cores):
            core.clock, core.epoch_sums = self.clock, self.sums[index]
            core.history = np.concatenate([core.history, epochs[:, index]])
            core.seen = self.launcher.task.summary
