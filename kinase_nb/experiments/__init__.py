"""The set-ups of the notebooks. Each explorer calls one of these, and so can a script."""

from kinase_nb.experiments.bins import bin_comparison, regression_table
from kinase_nb.experiments.coincidence import spike_lag
from kinase_nb.experiments.comparisons import QUESTIONS, compare
from kinase_nb.experiments.correlations import (
    conditional_weights,
    principal_axes,
    silent_cases,
    three_inputs,
)
from kinase_nb.experiments.error_driven import hebbian_share, three_tasks
from kinase_nb.experiments.feedback import feedback_demo
from kinase_nb.experiments.gradients import phase_gradient, vanishing_gradients
from kinase_nb.experiments.jang import jang_protocol
from kinase_nb.experiments.live_neuron import calcium_curve, two_trials
from kinase_nb.experiments.misprint import as_printed
from kinase_nb.experiments.own_data import (
    EXAMPLE_TABLES,
    classify_table,
    compare_rules,
    example_spikes,
)
from kinase_nb.experiments.peaks import peak_detectors
from kinase_nb.experiments.responses import calcium_response, cascade_response
from kinase_nb.experiments.rivals import rule_comparison
from kinase_nb.experiments.scaling import device_speeds, learning_map
from kinase_nb.experiments.self_organising import lines, oriented_fields, som_unfolding
from kinase_nb.experiments.setups import SETUPS
from kinase_nb.experiments.stabilisers import eligibility_traces, rlrate_curves, weight_walk
from kinase_nb.experiments.threshold import DARK_REARING_DATA, bcm_curve, dark_rearing
from kinase_nb.experiments.timing import learning_moment, pooled_timing
from kinase_nb.experiments.trials import rate_map, spiking_trial
from kinase_nb.jang_data import JANG_DATA

__all__ = [
    "DARK_REARING_DATA",
    "EXAMPLE_TABLES",
    "JANG_DATA",
    "QUESTIONS",
    "SETUPS",
    "as_printed",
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
    "example_spikes",
    "feedback_demo",
    "hebbian_share",
    "jang_protocol",
    "learning_map",
    "learning_moment",
    "lines",
    "oriented_fields",
    "peak_detectors",
    "phase_gradient",
    "pooled_timing",
    "principal_axes",
    "rate_map",
    "regression_table",
    "rlrate_curves",
    "rule_comparison",
    "silent_cases",
    "som_unfolding",
    "spike_lag",
    "spiking_trial",
    "three_inputs",
    "three_tasks",
    "two_trials",
    "vanishing_gradients",
    "weight_walk",
]
