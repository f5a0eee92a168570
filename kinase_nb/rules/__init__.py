"""Hebbian rules as scikit-learn estimators. ``kn.rules`` loads on first use, as that is slow."""

from kinase_nb.online.layer import DivergenceError
from kinase_nb.rules.competing import CPCA, SOM, Competitive
from kinase_nb.rules.linear import BCM, Custom, Hebb, Oja, Sanger
from kinase_nb.rules.many import fit_many

__all__ = [
    "BCM",
    "CPCA",
    "SOM",
    "Competitive",
    "Custom",
    "DivergenceError",
    "Hebb",
    "Oja",
    "Sanger",
    "fit_many",
]
