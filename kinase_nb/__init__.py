"""The kinase learning rule. Use it as ``import kinase_nb as kn``; docs/reference.md lists it all.

The explorers are in ``kinase_nb.widgets``, which the engine never imports.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kinase_nb import backends, equations, experiments, tasks
from kinase_nb.backends import BackendUnavailableError
from kinase_nb.experiments.sweep import rate_sweep
from kinase_nb.models.binned import axon_bin_weights, binned_credit, impulse_bin_weights
from kinase_nb.models.dendrite import calcium
from kinase_nb.models.kinase import cascade
from kinase_nb.models.rule import synapse, weight_change
from kinase_nb.models.spikes import spike_trains
from kinase_nb.models.stdp import stdp
from kinase_nb.models.synaptic import casyn, credit
from kinase_nb.models.temporal import fast_slow, phases, temporal_derivative
from kinase_nb.network.design import Layer, Path
from kinase_nb.network.network import Network
from kinase_nb.network.params import NetworkParams
from kinase_nb.network.population import Population
from kinase_nb.network.wts import read_weights
from kinase_nb.online.rate_network import RateNetwork
from kinase_nb.params import (
    CalciumParams,
    CascadeParams,
    CreditParams,
    HebbParams,
    RuleParams,
    STDPParams,
)
from kinase_nb.patterns import Patterns

if TYPE_CHECKING:
    from kinase_nb import protocols, rules
    from kinase_nb.classifier import KinaseClassifier
    from kinase_nb.data.export import export
    from kinase_nb.data.pattern_tables import read_patterns
    from kinase_nb.data.reading import read_spikes
    from kinase_nb.data.spikes import Spikes
    from kinase_nb.recordings.plasticity import plasticity
    from kinase_nb.sweeps.sweep import sweep

# These import pandas or scikit-learn, which takes a second, so each waits for its first use.
_LAZY = {
    "KinaseClassifier": "classifier",
    "Spikes": "data.spikes",
    "export": "data.export",
    "plasticity": "recordings.plasticity",
    "read_patterns": "data.pattern_tables",
    "read_spikes": "data.reading",
    "sweep": "sweeps.sweep",
}

__version__ = "0.3.0"

__all__ = [
    "BackendUnavailableError",
    "CalciumParams",
    "CascadeParams",
    "CreditParams",
    "HebbParams",
    "KinaseClassifier",
    "Layer",
    "Network",
    "NetworkParams",
    "Path",
    "Patterns",
    "Population",
    "RateNetwork",
    "RuleParams",
    "STDPParams",
    "Spikes",
    "axon_bin_weights",
    "backends",
    "binned_credit",
    "calcium",
    "cascade",
    "casyn",
    "credit",
    "equations",
    "experiments",
    "export",
    "fast_slow",
    "impulse_bin_weights",
    "phases",
    "plasticity",
    "protocols",
    "rate_sweep",
    "read_patterns",
    "read_spikes",
    "read_weights",
    "rules",
    "spike_trains",
    "stdp",
    "sweep",
    "synapse",
    "tasks",
    "temporal_derivative",
    "weight_change",
]


def __getattr__(name: str) -> Any:
    if name in ("protocols", "rules"):
        return import_module(f"kinase_nb.{name}")
    if name in _LAZY:
        return getattr(import_module(f"kinase_nb.{_LAZY[name]}"), name)
    raise AttributeError(f"module 'kinase_nb' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
