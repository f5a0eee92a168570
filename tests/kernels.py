"""Find every kernel, and the arguments that the public functions launch it with."""

import importlib
import inspect
import pkgutil
from unittest import mock

import kinase_nb as kn
from kinase_nb import doctor
from kinase_nb.backends.numpy_backend import NumpyBackend


def defined():
    """By convention a lane kernel's name ends in _kernel."""
    found = set()
    for package in ("kinase_nb.models", "kinase_nb.experiments", "kinase_nb.recordings"):
        for info in pkgutil.iter_modules(importlib.import_module(package).__path__):
            module = importlib.import_module(f"{package}.{info.name}")
            found |= {value for name, value in vars(module).items() if name.endswith("_kernel")}
    return {x for x in found if "lane" in inspect.signature(x).parameters}


def launched(dtype):
    """Each kernel that the doctor's jobs run, with its arguments."""
    calls, run = {}, NumpyBackend.run

    def record(self, kernel, lanes, *args):
        if lanes > 1:  # not the impulse response, which is always in float64
            calls[kernel] = args
        run(self, kernel, lanes, *args)

    with (
        mock.patch.object(NumpyBackend, "run", record),
        mock.patch.object(kn.backends.load("numpy"), "sparse_below", 1),
    ):
        for label, job in doctor.jobs().items():
            if label not in doctor.TEAM_JOBS:
                job(backend="numpy", dtype=dtype)
    return calls


def team_launch(job, dtype="float32"):
    """A team kernel, its tiled arguments and its plain ones."""
    run = NumpyBackend.run_teams
    with mock.patch.object(NumpyBackend, "run_teams", autospec=True, side_effect=run) as run_teams:
        job(backend="numpy", dtype=dtype)
    _, kernel, _, _, tiled, plain = run_teams.call_args.args
    return kernel, tiled, plain
