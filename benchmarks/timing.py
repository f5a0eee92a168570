"""Clocks and tables."""

import statistics
import subprocess
import sys
import time


def timed(call, repeats=5):
    """The median of several calls, in seconds, after one that is not counted."""
    call()
    return statistics.median(once(call)[0] for _ in range(repeats))


def once(call):
    """The seconds that one call takes, and its result."""
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def in_new_process(code, env=None):
    """The seconds that this code takes in a new Python, and that process's peak memory in MB."""
    script = (
        f"import time; start = time.perf_counter()\n{code}\nprint(time.perf_counter() - start)\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    seconds, peak = subprocess.check_output([sys.executable, "-c", script], env=env).split()[-2:]
    return float(seconds), int(peak) * 1024 / 1e6


def show(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    row(*cells)
    row(*["---"] * len(cells))
