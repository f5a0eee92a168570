"""List the back ends, and check each against NumPy on a small job for every kernel."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb.arrays import Array

# The largest difference allowed, as a share of the largest value. Spikes must be identical.
TOLERANCE = {"float64": 1e-10, "float32": 1e-4}
TEAM_JOBS = ("Network", "rules", "RateNetwork")  # these have only float32


def jobs() -> dict[str, Callable[..., Array]]:
    """Each takes ``backend`` and ``dtype``. 37 lanes fill no vector or thread block exactly."""
    rates = np.linspace(0, 120, 37)
    spikes = kn.spike_trains(rates, 200, backend="numpy")
    voltage = np.linspace(-90, 10, spikes.size).reshape(spikes.shape)

    def trains(backend: Any, dtype: str) -> Array:
        kinds: tuple[Any, ...] = "poisson", "regular"
        return np.array([kn.spike_trains(rates, 300, generator=g, backend=backend) for g in kinds])

    def network(backend: Any, dtype: str) -> Array:
        # One trial of few neurons: in a longer run, rounding would sooner or later move a spike.
        layers = [kn.Layer("A", 37, "input"), kn.Layer("B", 12), kn.Layer("C", 6, "target")]
        paths = [kn.Path("A", "B"), kn.Path("B", "C"), kn.Path("C", "B")]
        net = kn.Network(layers, paths, backend=backend)
        net.step(kn.Patterns({"A": [rates > 100]}, {"C": [np.eye(6)[0]]}), trials=1, progress=False)
        return np.hstack([net[f"{path}.DSWt"].ravel() for path in net.paths])

    table = np.sin(np.arange(1, 61) ** 2).reshape(12, 5) ** 2
    short: dict[str, Any] = {"n_steps": 6, "random_state": 0, "progress": False}

    def rules(backend: Any, dtype: str) -> Array:
        each = kn.rules.Sanger(3, **short), kn.rules.SOM((5, 7), init=(0, 1), **short)
        return np.vstack([x.set_params(backend=backend).fit(table).components_ for x in each])

    def rate_network(backend: Any, dtype: str) -> Array:
        net = kn.RateNetwork((5, 37, 2), rounds=2, backend=backend)
        net.train(table[:3], table[:3, :2], 1, progress=False)
        return net.weights[0]

    def plasticity(backend: Any, dtype: str) -> Array:
        recording = kn.Spikes.from_counts(spikes)
        how = {"window_ms": 10, "surrogates": 19, "jitter_ms": 20, "senders": [20, 36]}
        brief = kn.RuleParams(
            kn.CalciumParams(vgcc_tau=2), kn.CascadeParams(2, 3, 3), kn.CreditParams(2, 3, 3, 3)
        )
        found = kn.plasticity(recording, "kinase", brief, **how, backend=backend, dtype=dtype)  # type: ignore[arg-type]
        return np.array([found.dw, found.chance])

    return {
        "spike_trains": trains,
        "temporal_derivative": lambda **how: kn.temporal_derivative(50, rates, **how).dwt,
        "synapse": lambda **how: kn.synapse(spikes[::-1], spikes, 0.1, voltage, **how).dw,
        "credit": lambda **how: kn.credit(spikes[::-1, 2:], spikes, **how).cad,
        "binned_credit": lambda **how: kn.binned_credit(spikes[::-1, 2:], spikes, **how).cad,
        "stdp": lambda **how: kn.stdp(spikes[::-1, 2:], spikes, **how),
        "rate_sweep": lambda **how: kn.rate_sweep([10, 50, 90], 3, progress=False, **how).sample,
        "plasticity": plasticity,
        "Network": network,
        "rules": rules,
        "RateNetwork": rate_network,
    }


def _compare(job: Callable[..., Array], backend: str, dtypes: Iterable[str]) -> tuple[bool, str]:
    """Whether the back end agrees with NumPy in float64, and by how much it differs."""
    try:
        wanted = job(backend="numpy", dtype="float64")
        errors = {
            dtype: np.abs(job(backend=backend, dtype=dtype) - wanted).max() / np.abs(wanted).max()
            for dtype in dtypes
        }
    except Exception as error:  # a broken compiler or driver is what this command is for
        return False, f"{type(error).__name__}: {error}"
    agrees = all(error <= TOLERANCE[dtype] for dtype, error in errors.items())
    return agrees, ", ".join(f"{error:.0e} in {dtype}" for dtype, error in errors.items())


def report() -> int:
    """Print the findings. Returns 0 if all the back ends present agree, and otherwise 1."""
    print(f"kinase_nb {kn.__version__}: each back end's largest relative difference from NumPy")
    failed = set()
    for name in kn.backends.NAMES:
        try:
            print(f"{name}: {kn.backends.load(name).describe()}", flush=True)
        except kn.BackendUnavailableError as error:
            print(f"{name}: {error}")
            continue
        for label, job in jobs().items():
            agrees, detail = _compare(job, name, ["float32"] if label in TEAM_JOBS else TOLERANCE)
            print(f"  {'ok    ' if agrees else 'FAILED'} {label:20} {detail}", flush=True)
            if not agrees:
                failed.add(name)
    print(f"Not in agreement: {', '.join(sorted(failed))}." if failed else "All present agree.")
    return int(bool(failed))
