"""Python's share of each move of a control, as in a notebook."""

import multiprocessing
import statistics
from functools import partial

from benchmarks.timing import header, once, row, show
from kinase_nb import widgets
from tests.explorers import INSTANT, stops


def measure():
    header("Explorer", "Median", "Slowest setting")
    for name in INSTANT:
        explorer, times = getattr(widgets, name)(), []
        for key, control in explorer.controls.items():
            for value in stops(control):
                move, laps = partial(explorer.set, **{key: value}), []
                for _ in range(5):
                    laps.append(once(move)[0])
                    assert not explorer.error
                    explorer.reset()
                times.append(statistics.median(laps))
        row(name, show(statistics.median(times)), show(max(times)))


def main():
    process = multiprocessing.get_context("spawn").Process(target=measure)
    process.start()
    process.join()
    assert process.exitcode == 0
