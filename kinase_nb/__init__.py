"""The kinase learning rule. Use it as ``import kinase_nb as kn``; docs/reference.md lists it all.

The explorers are in ``kinase_nb.widgets``, which the engine never imports.
"""

from kinase_nb import backends, equations, experiments, tasks
from kinase_nb.backends import BackendUnavailableError
from kinase_nb.experiments.sweep import rate_sweep
from kinase_nb.models.binned import axon_bin_weights, binned_credit, impulse_bin_weights
from kinase_nb.models.dendrite import calcium
from kinase_nb.models.kinase import cascade
from kinase_nb.models.rule import synapse, weight_change
from kinase_nb.models.spikes import spike_trains
from kinase_nb.models.synaptic import casyn, credit
from kinase_nb.models.temporal import fast_slow, phases, temporal_derivative
from kinase_nb.network.design import Layer, Path
from kinase_nb.network.network import Network
from kinase_nb.network.params import NetworkParams
from kinase_nb.network.population import Population
from kinase_nb.params import CalciumParams, CascadeParams, CreditParams, RuleParams
from kinase_nb.patterns import Patterns

__version__ = "0.2.0"

__all__ = [
    "BackendUnavailableError",
    "CalciumParams",
    "CascadeParams",
    "CreditParams",
    "Layer",
    "Network",
    "NetworkParams",
    "Path",
    "Patterns",
    "Population",
    "RuleParams",
    "axon_bin_weights",
    "backends",
    "binned_credit",
    "calcium",
    "cascade",
    "casyn",
    "credit",
    "equations",
    "experiments",
    "fast_slow",
    "impulse_bin_weights",
    "phases",
    "rate_sweep",
    "spike_trains",
    "synapse",
    "tasks",
    "temporal_derivative",
    "weight_change",
]
