"""Python's share of every explorer, each in a new process: opening it, and a move or a Run."""

import asyncio
import multiprocessing
import resource
import signal
import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import kinase_nb as kn
from benchmarks.timing import header, once, row, show, timed
from kinase_nb import widgets
from kinase_nb.widgets.runner import Runner
from tests.explorers import INSTANT, NAMES, stops

PATIENCE_SECONDS = 2  # with a back end that was asked for by name
FEWER = {"learning_map": {"seeds": 1}, "device_speeds": {"most": 16}}  # these go on for a minute


def moves(explorer):
    """Each control at each end: the median and the slowest."""
    times = []
    for key, control in explorer.controls.items():
        for value in stops(control):
            laps = []
            for _ in range(5):
                laps.append(once(partial(explorer.set, **{key: value}))[0])
                assert not explorer.error
                explorer.reset()
            times.append(statistics.median(laps))
    return statistics.median(times), max(times)


async def run(runner):
    runner.run()
    await runner.task
    assert not runner.error


def give_up(*_):
    raise TimeoutError


def on_backend(explorer, name):
    """The call that the explorer shows."""
    signal.signal(signal.SIGALRM, give_up)
    call = partial(eval, explorer.code, {"kn": kn})
    with kn.backends.using(name):
        if name != "numpy":
            call()  # which may compile
        signal.alarm(PATIENCE_SECONDS)
        try:
            return show(once(call)[0])
        except TimeoutError:
            return f"over {PATIENCE_SECONDS} s"
        finally:
            signal.alarm(0)


def measure(name):
    opening, explorer = once(getattr(widgets, name))
    opening += once(lambda: explorer.result)[0]
    matplotlib, usual, slowest = timed(explorer._repr_mimebundle_, 1), "", ""
    if name in [*INSTANT, "protocol_predictions"]:
        usual, slowest = map(show, moves(explorer))
    elif name == "network_lab":
        usual = f"+ Trial: {show(timed(partial(explorer.step, 'trial')))}"
    elif isinstance(explorer, Runner):
        explorer.set(**FEWER.get(name, {}))
        usual = f"Run: {show(once(lambda: asyncio.run(run(explorer)))[0])}"
    else:
        usual = show(timed(explorer.reset))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    backends = kn.backends.available()
    each = [on_backend(explorer, x) if name in INSTANT else "" for x in backends]
    return name, show(opening), usual, slowest, *each, show(matplotlib), f"{peak:.0f} MB"


def main():
    backends = kn.backends.available()
    header("Explorer", "Opening", "A move", "Slowest", *backends, "matplotlib", "Peak memory")
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        for cells in pool.map(measure, NAMES):
            row(*cells)
