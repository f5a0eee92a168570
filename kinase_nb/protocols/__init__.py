"""Stimulation protocols, and what each rule predicts for them; docs/data.md is the manual."""

from kinase_nb.protocols.prediction import Prediction, predict
from kinase_nb.protocols.protocol import Protocol, learn, pairings, phase, rest, spikes
from kinase_nb.protocols.ready import (
    CONDITIONS,
    jang,
    pairing_by_frequency,
    pairing_by_interval,
    theta_bursts,
    two_phases,
)

__all__ = [
    "CONDITIONS",
    "Prediction",
    "Protocol",
    "jang",
    "learn",
    "pairing_by_frequency",
    "pairing_by_interval",
    "pairings",
    "phase",
    "predict",
    "rest",
    "spikes",
    "theta_bursts",
    "two_phases",
]
