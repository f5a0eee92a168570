"""What five models predict for the experiment of Jang et al."""

from typing import Annotated, Literal

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.experiments.trials import driven_synapse
from kinase_nb.jang_data import HALF_MS, JANG_DATA
from kinase_nb.models.kinase import cascade
from kinase_nb.models.scan import STARTS, Start
from kinase_nb.models.temporal import fast_slow, phases
from kinase_nb.params import RuleParams
from kinase_nb.results import Result

MODELS = ("hebb", "fast_slow", "cascade", "rule", "rule_nmda")


class JangPrediction(Result):
    change: Annotated[Array, "the model's change for 25→50, 50→25, 25→25 and 50→50 Hz"]
    relative: Annotated[Array, "as a share of the first"]


def jang_protocol(
    model: Literal["hebb", "fast_slow", "cascade", "rule", "rule_nmda"] = "cascade",
    *,
    tau: float = 40,
    start: Start = "rest",
    backend: BackendName = "auto",
) -> JangPrediction:
    """What a model predicts at the end of one window, in each condition of ``JANG_DATA``.

    Parameters
    ----------
    model
        "hebb": the mean product of the two rates. "fast_slow": fast − slow of the rate.
        "cascade": CaP − CaD of the rate. "rule": (CaP − CaD)·Syn in the page's form, with smooth
        rates and VGCC calcium. "rule_nmda": the same with NMDA calcium too.
    tau
        Of CaP and CaD, or of the slow integrator (the fast one has half of it), in ms.
    start
        "rest" is faithful to the experiment, whose windows are 400 ms apart.
    """
    checks.choice("model", model, MODELS)
    checks.choice("start", start, STARTS)
    params = RuleParams.page(checks.number("tau", tau, low=2), tau)
    rate = phases(JANG_DATA.first_hz, JANG_DATA.second_hz, HALF_MS, HALF_MS)
    if model == "hebb":
        change = (rate * rate).mean(axis=0)
    elif model == "fast_slow":
        change = fast_slow(rate, tau / 2, tau, start=start, backend=backend).dwt
    elif model == "cascade":
        change = cascade(rate, params.cascade, start=start, backend=backend).delta[-1]
    else:
        counts, nmda = rate / 1000, model == "rule_nmda"
        change = driven_synapse(counts, counts, nmda, params, start, backend).dw[-1]
    return JangPrediction(change, change / change[0] if change[0] else np.full(4, np.nan))
