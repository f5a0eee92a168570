"""Clocks and tables."""

import statistics
import subprocess
import sys
import time


def timed(call, repeats=5):
    """The median of several calls, in seconds, after one that is not counted."""
    call()
    return statistics.median(once(call)[0] for _ in range(repeats))


def at_rest(call, repeats):
    """The same, once the threads of an earlier matrix product have stopped spinning on a core."""
    for _ in range(5):  # by then "auto" has started what it is going to
        call()
    end = time.perf_counter() + 0.3
    while time.perf_counter() < end:  # a core that had slept would be slow at first
        pass
    return timed(call, repeats)


def in_turns(calls, repeats):
    """The same for several calls, taken in turns so that a slow spell falls on them all."""
    laps = [[once(call)[0] for call in calls] for _ in range(repeats + 1)]
    return [statistics.median(column) for column in zip(*laps[1:], strict=True)]


def once(call):
    """The seconds that one call takes, and its result."""
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def in_new_process(code, env=None, setup=""):
    """The seconds that this code takes in a new Python, and that process's peak memory in MB."""
    script = (
        f"{setup}\nimport time; start = time.perf_counter()\n{code}\n"
        "print(time.perf_counter() - start)\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    seconds, peak = subprocess.check_output([sys.executable, "-c", script], env=env).split()[-2:]
    return float(seconds), int(peak) * 1024 / 1e6


def show(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    row(*cells)
    row(*["---"] * len(cells))
