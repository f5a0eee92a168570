"""The set-ups of the notebooks. Each explorer calls one of these, and so can a script."""

from kinase_nb.experiments.bins import bin_comparison, regression_table
from kinase_nb.experiments.coincidence import spike_lag
from kinase_nb.experiments.jang import JANG_DATA, jang_protocol
from kinase_nb.experiments.misprint import as_printed
from kinase_nb.experiments.responses import calcium_response, cascade_response
from kinase_nb.experiments.timing import learning_moment, pooled_timing
from kinase_nb.experiments.trials import rate_map, spiking_trial

__all__ = [
    "JANG_DATA",
    "as_printed",
    "bin_comparison",
    "calcium_response",
    "cascade_response",
    "jang_protocol",
    "learning_moment",
    "pooled_timing",
    "rate_map",
    "regression_table",
    "spike_lag",
    "spiking_trial",
]
