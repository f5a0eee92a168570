"""Calcium in the receiver's dendrite, from NMDA and voltage-gated channels."""

from typing import Annotated, Any

from numpy.typing import ArrayLike, DTypeLike

from kinase_nb import checks
from kinase_nb.arrays import Array, deliver, module_of
from kinase_nb.backends import BackendName
from kinase_nb.backends.base import FEW_LANES
from kinase_nb.backends.memory import require_memory
from kinase_nb.equations import nmda_calcium, nmda_step, total_calcium, vgcc_step
from kinase_nb.equations.value import Value
from kinase_nb.models.scan import NOT_NEGATIVE, Scan, Start
from kinase_nb.models.synaptic import casyn_scan
from kinase_nb.params import CalciumParams
from kinase_nb.progress import Progress
from kinase_nb.results import Result

VOLTAGES_MV = (-200.0, 100.0)


class Calcium(Result):
    nmda: Annotated[Array, "through NMDA channels, at each ms"]
    vgcc: Annotated[Array, "through voltage-gated channels"]
    total: Annotated[Array, "Ca, their scaled sum"]


def nmda_kernel(
    lane: Value, ge_raw: Array, v_dend: Array, nmda_out: Array, state: Array, params: Array
) -> None:
    bound = state[0, lane]
    tau, strength, magnesium = params[0], params[1], params[2]
    for t in range(ge_raw.shape[0]):
        bound = nmda_step(bound, ge_raw[t, lane], tau)
        nmda_out[t, lane] = nmda_calcium(bound, v_dend[t, lane], strength, magnesium)
    state[0, lane] = bound


def calcium_kernel(
    lane: Value,
    spikes: Array,
    nmda: Array,
    vgcc_out: Array,
    total_out: Array,
    state: Array,
    params: Array,
) -> None:
    vgcc = state[0, lane]
    per_spike, tau, divisor = params[0], params[1], params[2]
    for t in range(spikes.shape[0]):
        vgcc = vgcc_step(vgcc, spikes[t, lane], per_spike, tau)
        vgcc_out[t, lane] = vgcc
        total_out[t, lane] = total_calcium(nmda[t, lane], vgcc, divisor)
    state[0, lane] = vgcc


_nmda_scan = Scan(nmda_kernel, {"ge_raw": None, "v_dend": None}, 1, operations=60)
_calcium_scan = Scan(calcium_kernel, {"spikes": NOT_NEGATIVE, "nmda": None}, 2, operations=10)


def _nmda(drive: Array, voltage: Array, p: CalciumParams, start: Start, *how: Any) -> Array:
    tau, settings = p.nmda_tau, (p.nmda_tau, p.nmda_strength, p.magnesium)
    if drive[0].size > FEW_LANES:
        return _nmda_scan([drive, voltage], settings, [tau], start, *how)[0]
    # The costly part, the voltage's, has no memory. So a few neurons get their bound glutamate from
    # a plain filter, and then each ms is a lane that takes one step with that as its input.
    (bound,) = casyn_scan([drive], (tau, tau), [tau], start, *how)
    return _nmda_scan([bound[None], voltage[None]], settings, [tau], "rest", *how)[0][0]


def calcium(
    spikes: ArrayLike,
    ge_raw: ArrayLike | None = None,
    v_dend: ArrayLike = -50.0,
    params: CalciumParams = CalciumParams(),
    *,
    start: Start = "rest",
    backend: BackendName = "auto",
    dtype: DTypeLike | None = None,
    progress: Progress = True,
) -> Calcium:
    """A neuron's calcium, from its own spikes and from the input that it gets.

    Parameters
    ----------
    spikes
        Counts in each ms, time first. An expected count, rate/1000, gives the mean calcium.
    ge_raw
        Excitatory input in each ms. Without it there is no NMDA calcium.
    v_dend
        The dendrite's voltage in mV. This and ``ge_raw`` may each be one number, a value for each
        ms, or shaped like ``spikes``.
    """
    p = checks.instance("params", params, CalciumParams)
    counts = checks.series("spikes", spikes)
    dtype = checks.precision(dtype, counts)
    require_memory(f"Calcium of shape {counts.shape}", 3 * dtype.itemsize * counts.size)
    common = start, backend, dtype, progress
    voltage = checks.within("v_dend", checks.array("v_dend", v_dend), *VOLTAGES_MV)
    voltage = checks.broadcast("v_dend", voltage, counts.shape, "spikes")
    xp = module_of(counts)
    if ge_raw is None:
        nmda = xp.broadcast_to(xp.zeros((), dtype), counts.shape)
    else:
        drive = checks.within("ge_raw", checks.array("ge_raw", ge_raw), *NOT_NEGATIVE)
        drive = checks.broadcast("ge_raw", drive, counts.shape, "spikes")
        nmda = _nmda(drive, voltage, p, *common)
    settings = p.vgcc_per_spike, p.vgcc_tau, p.divisor
    vgcc, total = _calcium_scan([counts, nmda], settings, [p.vgcc_per_spike * p.vgcc_tau], *common)
    return Calcium(deliver(nmda, total), vgcc, total)
