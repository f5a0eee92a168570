"""One hidden neuron of a running network, with its weights set by hand."""

from typing import Annotated, Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.equations.channels import sigmoid
from kinase_nb.network.design import Layer, Path
from kinase_nb.network.network import Network
from kinase_nb.network.params import NetworkParams
from kinase_nb.network.recipes import RA25
from kinase_nb.params import TRIAL_MS, CalciumParams, RuleParams
from kinase_nb.patterns import Patterns
from kinase_nb.results import Result

_GROUP = 30  # inputs that are on in one trial; each trial has its own
_LEVELS = np.linspace(0.4, 1, _GROUP)  # unequal, so that the inputs do not fire in step
_TASK = Patterns(np.kron(np.eye(2, 3), _LEVELS), np.tile(np.arange(25) < 6, (2, 1)))
_TRACES = ("GeRaw", "VmDend", "Spike", "LearnCa", "LearnCaP", "LearnCaD")


class TwoTrials(Result):
    traces: Annotated[dict[str, Array], "the neuron's variables over 400 ms"]
    spikes: Annotated[Array, "its spikes in each trial"]
    cad: Annotated[Array, "CaD at the end of each"]
    delta: Annotated[Array, "CaP − CaD at the end of each"]


class CalciumCurve(Result):
    net_input: Annotated[Array, "mean GeRaw of each neuron"]
    calcium: Annotated[Array, "its mean Ca"]
    rate_hz: Annotated[Array, "its firing rate"]
    fits: Annotated[dict[str, Array], "the best line and the best logistic curve"]
    r2: Annotated[dict[str, float], "how well each fits"]


def _network(hidden: int, weights: dict[str, Array], **how: Any) -> Network:
    """The first hidden neurons get these weights. The rest keep theirs, and set the inhibition."""
    layers = [
        Layer("Input", 3 * _GROUP, **RA25["input"]).replace(nominal=0.22),
        Layer("Hidden", hidden, **RA25["hidden"]),
        Layer("Output", 25, **RA25["target"]),
    ]
    paths = [Path("Input", "Hidden"), Path("Output", "Hidden", rel=0.3)]
    net = Network(layers, paths, NetworkParams.ra25(swt_share=0), **how)
    for path, columns in weights.items():
        wt = net[f"{path}.Wt"]
        wt[:, : columns.shape[1]] = columns
        net[f"{path}.Wt"] = wt
    return net


def two_trials(
    first: float = 0.53,
    second: float = 0.6,
    feedback: float = 0.5,
    *,
    seed: int = 0,
    backend: BackendName = "auto",
) -> TwoTrials:
    """The neuron's weights from the first trial's inputs, from the second's, and from the outcome.

    The other neurons' weights average 0.5.
    """
    given = {"first": first, "second": second, "feedback": feedback}
    first, second, feedback = (checks.number(name, x, 0, 1) for name, x in given.items())
    weights = {
        "InputToHidden": np.repeat([first, second, 0.5], _GROUP)[:, None],
        "OutputToHidden": np.array([[feedback]]),
    }
    net = _network(100, weights, seed=seed, backend=backend)
    record = net.test(_TASK, {f"Hidden.{name}": 0 for name in _TRACES}, "cycle", progress=False)
    traces = {name: record[f"Hidden.{name}"] for name in _TRACES}
    cap, cad = (traces[name][TRIAL_MS - 1 :: TRIAL_MS] for name in ("LearnCaP", "LearnCaD"))
    return TwoTrials(traces, traces["Spike"].reshape(2, -1).sum(axis=1), cad, cap - cad)


def _best_fit(curves: Array, y: Array) -> Array:
    """The nearest a + b·curve to y, among the rows of ``curves``."""
    centred, wanted = curves - curves.mean(axis=1, keepdims=True), y - y.mean()
    fits = centred * (centred @ wanted / (centred**2).sum(axis=1))[:, None]
    return y.mean() + fits[((fits - wanted) ** 2).sum(axis=1).argmin()]


def calcium_curve(
    nmda_strength: float = CalciumParams.nmda_strength,
    vgcc_per_spike: float = CalciumParams.vgcc_per_spike,
    *,
    seed: int = 0,
    backend: BackendName = "auto",
) -> CalciumCurve:
    """Calcium against net input, for 41 neurons whose weights run from 0 to 1."""
    rule = RuleParams(CalciumParams(nmda_strength=nmda_strength, vgcc_per_spike=vgcc_per_spike))
    weights = {
        "InputToHidden": np.linspace(0, 1, 41)[None],
        "OutputToHidden": np.full((1, 41), 0.5),
    }
    net = _network(400, weights, seed=seed, backend=backend, rule=rule)
    wanted = {f"Hidden.{name}": slice(41) for name in ("GeRaw", "LearnCa", "Spike")}
    record = net.test(_TASK, wanted, "cycle", progress=False)
    x, calcium, rate = (values[TRIAL_MS:].mean(axis=0, dtype=float) for values in record.values())
    middle, width = np.meshgrid(x, np.ptp(x) * np.geomspace(0.02, 1, 30))
    shapes = {
        "line": x[None],
        "logistic": sigmoid((x - middle.reshape(-1, 1)) / width.reshape(-1, 1)),
    }
    fits = {name: _best_fit(curves, calcium) for name, curves in shapes.items()}
    spread = max(calcium.var(), 1e-30)
    r2 = {name: float(1 - np.mean((fit - calcium) ** 2) / spread) for name, fit in fits.items()}
    return CalciumCurve(x, calcium, 1000 * rate, fits, r2)
