"""The notebooks' explorers. Each is named after the function that does its science."""

from kinase_nb.widgets.bins_page import bin_comparison, rate_sweep
from kinase_nb.widgets.explorer import Explorer
from kinase_nb.widgets.kinase_page import (
    calcium_response,
    cascade_response,
    rate_map,
    spike_lag,
    spiking_trial,
)
from kinase_nb.widgets.lab import network_lab
from kinase_nb.widgets.neuron_page import calcium_curve, peak_detectors, two_trials
from kinase_nb.widgets.source import show_source
from kinase_nb.widgets.stability_page import eligibility_traces, rlrate_curves, weight_walk
from kinase_nb.widgets.temporal_page import (
    jang_protocol,
    learning_moment,
    pooled_timing,
    temporal_derivative,
)
from kinase_nb.widgets.training_page import compare, feedback_demo

__all__ = [
    "Explorer",
    "bin_comparison",
    "calcium_curve",
    "calcium_response",
    "cascade_response",
    "compare",
    "eligibility_traces",
    "feedback_demo",
    "jang_protocol",
    "learning_moment",
    "network_lab",
    "peak_detectors",
    "pooled_timing",
    "rate_map",
    "rate_sweep",
    "rlrate_curves",
    "show_source",
    "spike_lag",
    "spiking_trial",
    "temporal_derivative",
    "two_trials",
    "weight_walk",
]
