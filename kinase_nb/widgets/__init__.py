"""The notebooks' explorers. Each is named after the function that does its science."""

from kinase_nb.widgets.bins_page import bin_comparison, rate_sweep
from kinase_nb.widgets.competition_page import (
    bcm_curve,
    dark_rearing,
    lines,
    oriented_fields,
    som_unfolding,
)
from kinase_nb.widgets.correlations_page import conditional_weights, principal_axes, three_inputs
from kinase_nb.widgets.errors_page import (
    hebbian_share,
    phase_gradient,
    rule_comparison,
    three_tasks,
    vanishing_gradients,
)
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
from kinase_nb.widgets.protocols_page import classify_table, protocol_designer, protocol_predictions
from kinase_nb.widgets.recording_file import spike_file
from kinase_nb.widgets.recordings_page import compare_rules, plasticity
from kinase_nb.widgets.source import show_source
from kinase_nb.widgets.stability_page import eligibility_traces, rlrate_curves, weight_walk
from kinase_nb.widgets.sweeps_page import device_speeds, learning_map
from kinase_nb.widgets.temporal_page import (
    jang_protocol,
    learning_moment,
    pooled_timing,
    temporal_derivative,
)
from kinase_nb.widgets.training_page import compare, feedback_demo

__all__ = [
    "Explorer",
    "bcm_curve",
    "bin_comparison",
    "calcium_curve",
    "calcium_response",
    "cascade_response",
    "classify_table",
    "compare",
    "compare_rules",
    "conditional_weights",
    "dark_rearing",
    "device_speeds",
    "eligibility_traces",
    "feedback_demo",
    "hebbian_share",
    "jang_protocol",
    "learning_map",
    "learning_moment",
    "lines",
    "network_lab",
    "oriented_fields",
    "peak_detectors",
    "phase_gradient",
    "plasticity",
    "pooled_timing",
    "principal_axes",
    "protocol_designer",
    "protocol_predictions",
    "rate_map",
    "rate_sweep",
    "rlrate_curves",
    "rule_comparison",
    "show_source",
    "som_unfolding",
    "spike_file",
    "spike_lag",
    "spiking_trial",
    "temporal_derivative",
    "three_inputs",
    "three_tasks",
    "two_trials",
    "vanishing_gradients",
    "weight_walk",
]
