"""The whole rule, Δw = (CaP − CaD)·Syn: in time for chosen synapses, or at the end for all."""

from typing import Annotated, Any

from numpy.typing import ArrayLike, DTypeLike

from kinase_nb import checks, equations
from kinase_nb.arrays import Array, module_of
from kinase_nb.backends import BackendName
from kinase_nb.backends.memory import require_memory
from kinase_nb.models.dendrite import calcium
from kinase_nb.models.kinase import cascade
from kinase_nb.models.scan import NOT_NEGATIVE, Start
from kinase_nb.models.synaptic import casyn, credit, spike_pair
from kinase_nb.params import RuleParams
from kinase_nb.progress import Progress
from kinase_nb.results import Result


class Synapse(Result):
    pre: Annotated[Array, "the sender's spikes, at each ms"]
    post: Annotated[Array, "the receiver's spikes"]
    ca: Annotated[Array, "the receiver's calcium"]
    cam: Annotated[Array, "its calmodulin"]
    cap: Annotated[Array, "its fast kinase"]
    cad: Annotated[Array, "its slow kinase"]
    delta: Annotated[Array, "its error, CaP − CaD"]
    casyn_pre: Annotated[Array, "the sender's CaSyn"]
    casyn_post: Annotated[Array, "the receiver's CaSyn"]
    sr: Annotated[Array, "their product"]
    syn: Annotated[Array, "the synapse's credit"]
    dw: Annotated[Array, "Δw, if learning took place at that ms"]


class WeightChange(Result):
    delta: Annotated[Array, "each receiver's error at the last step"]
    syn: Annotated[Array, "credit, senders × receivers"]
    dw: Annotated[Array, "Δw, senders × receivers"]


def synapse(
    pre: ArrayLike,
    post: ArrayLike,
    ge_raw: ArrayLike | None = None,
    v_dend: ArrayLike = -50.0,
    params: RuleParams = RuleParams(),
    *,
    start: Start = "rest",
    backend: BackendName = "auto",
    dtype: DTypeLike | None = None,
    progress: Progress = True,
) -> Synapse:
    """Every variable of the rule over time.

    ``pre`` and ``post`` are spike counts of one shape, time first; each position on the further
    axes is one synapse. ``ge_raw`` and ``v_dend`` are the receiver's, as in ``calcium``.
    """
    p = checks.instance("params", params, RuleParams)
    sent, received = checks.series("pre", pre), checks.series("post", post)
    if sent.shape != received.shape:
        raise ValueError(
            f"post must have the shape of pre, {sent.shape}, got shape {received.shape}"
        )
    dtype, xp = checks.precision(dtype, sent, received), module_of(sent, received, ge_raw, v_dend)
    require_memory(f"A synapse's history of shape {sent.shape}", 15 * dtype.itemsize * sent.size)
    sent = xp.asarray(checks.within("pre", sent, *NOT_NEGATIVE))
    received = xp.asarray(checks.within("post", received, *NOT_NEGATIVE))
    how: dict[str, Any] = {"start": start, "backend": backend, "dtype": dtype, "progress": progress}

    ca = calcium(received, ge_raw, v_dend, p.calcium, **how).total
    error = cascade(ca, p.cascade, **how)
    sender, receiver = casyn(sent, p.credit, **how), casyn(received, p.credit, **how)
    sr = equations.coactivity(sender, receiver, dtype.type(p.credit.gain))
    syn = cascade(sr, p.credit, **how).cad
    dw = equations.weight_change(error.delta, syn)
    stages = error.cam, error.cap, error.cad, error.delta
    return Synapse(sent, received, ca, *stages, sender, receiver, sr, syn, dw)


def weight_change(
    pre: ArrayLike,
    post: ArrayLike,
    ge_raw: ArrayLike | None = None,
    v_dend: ArrayLike = -50.0,
    params: RuleParams = RuleParams(),
    *,
    backend: BackendName = "auto",
    dtype: DTypeLike | None = None,
    progress: Progress = True,
) -> WeightChange:
    """Δw of every sender and receiver at the last step, starting from rest; learning rate 1.

    ``pre`` and ``post`` are as in ``credit``; ``ge_raw`` and ``v_dend`` as in ``calcium``.
    """
    p = checks.instance("params", params, RuleParams)
    sent, received = spike_pair(pre, post)
    dtype, xp = checks.precision(dtype, sent, received), module_of(sent, received, ge_raw, v_dend)
    what = f"Δw for {sent.shape[1]:,} × {received.shape[1]:,} synapses over {len(sent):,} ms"
    require_memory(what, dtype.itemsize * (3 * sent.shape[1] + 5 * len(sent)) * received.shape[1])
    how: dict[str, Any] = {"backend": backend, "dtype": dtype, "progress": progress}

    syn = xp.asarray(credit(sent, received, p.credit, **how).cad)
    ca = calcium(received, ge_raw, v_dend, p.calcium, **how).total
    delta = xp.array(cascade(ca, p.cascade, **how).delta[-1])
    return WeightChange(delta, syn, equations.weight_change(delta, syn))
