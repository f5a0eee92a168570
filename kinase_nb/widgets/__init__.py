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
from kinase_nb.widgets.source import show_source
from kinase_nb.widgets.temporal_page import (
    jang_protocol,
    learning_moment,
    pooled_timing,
    temporal_derivative,
)

__all__ = [
    "Explorer",
    "bin_comparison",
    "calcium_response",
    "cascade_response",
    "jang_protocol",
    "learning_moment",
    "pooled_timing",
    "rate_map",
    "rate_sweep",
    "show_source",
    "spike_lag",
    "spiking_trial",
    "temporal_derivative",
]
