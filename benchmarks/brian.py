"""Brian2's C++ mode, with a step of 1 ms."""

import statistics
import tempfile

CREDIT = """cam += (8 * casyn_pre * casyn_post - cam) / 5
            cap += (cam - cap) / 40
            cad += (cap - cad) / 40"""


def start(threads, dtype):
    import brian2 as b

    b.device.reinit()
    b.set_device("cpp_standalone", build_on_run=False)
    b.prefs.core.default_float_dtype = dtype
    b.prefs.devices.cpp_standalone.openmp_threads = threads
    b.BrianLogger.log_level_error()
    b.defaultclock.dt = b.ms
    return b


def run(b, parts, ms, read):
    """What ``read`` gives afterwards, and the time of the run alone: no compiling or wiring."""
    b.Network(*parts).run(ms * b.ms, namespace={})
    with tempfile.TemporaryDirectory() as folder:
        b.device.build(directory=folder, run=False, with_output=False)
        times = []
        for _ in range(3):
            b.device.run(with_output=False)
            times.append(b.device._last_run_time)
        return read(), statistics.median(times)
