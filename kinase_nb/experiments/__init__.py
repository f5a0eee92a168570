"""The set-ups of the notebooks. Each explorer calls one of these, and so can a script."""

from kinase_nb.experiments.bins import bin_comparison, regression_table
from kinase_nb.experiments.coincidence import spike_lag
from kinase_nb.experiments.comparisons import QUESTIONS, compare
from kinase_nb.experiments.feedback import feedback_demo
from kinase_nb.experiments.jang import JANG_DATA, jang_protocol
from kinase_nb.experiments.live_neuron import calcium_curve, two_trials
from kinase_nb.experiments.misprint import as_printed
from kinase_nb.experiments.peaks import peak_detectors
from kinase_nb.experiments.responses import calcium_response, cascade_response
from kinase_nb.experiments.setups import SETUPS
from kinase_nb.experiments.stabilisers import eligibility_traces, rlrate_curves, weight_walk
from kinase_nb.experiments.timing import learning_moment, pooled_timing
from kinase_nb.experiments.trials import rate_map, spiking_trial

__all__ = [
    "JANG_DATA",
    "QUESTIONS",
    "SETUPS",
    "as_printed",
    "bin_comparison",
    "calcium_curve",
    "calcium_response",
    "cascade_response",
    "compare",
    "eligibility_traces",
    "feedback_demo",
    "jang_protocol",
    "learning_moment",
    "peak_detectors",
    "pooled_timing",
    "rate_map",
    "regression_table",
    "rlrate_curves",
    "spike_lag",
    "spiking_trial",
    "two_trials",
    "weight_walk",
]
