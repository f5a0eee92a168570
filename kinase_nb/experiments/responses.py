"""How calcium, and then the cascade, answer a simple input."""

from typing import Annotated

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.equations import calcium_flux, magnesium_block, total_calcium
from kinase_nb.models.dendrite import calcium
from kinase_nb.models.kinase import Cascade, cascade
from kinase_nb.models.scan import Start
from kinase_nb.models.temporal import phases
from kinase_nb.params import TRIAL_MS, CalciumParams, CascadeParams
from kinase_nb.results import Result

INPUT_MS = (20, 120)  # when glutamate arrives and the neuron fires


class CalciumResponse(Result):
    nmda: Annotated[Array, "the part of Ca that came through NMDA channels, at each ms"]
    vgcc: Annotated[Array, "the part that came through voltage-gated channels"]
    ca: Annotated[Array, "both together"]
    voltages: Annotated[Array, "a range of voltages, in mV"]
    gate: Annotated[Array, "B(V)·F(V) at each of them"]
    gate_now: Annotated[float, "B(V)·F(V) at the dendrite's voltage"]


class CascadeResponse(Result):
    ca: Annotated[Array, "the calcium, at each ms"]
    stages: Annotated[Cascade, "the cascade that it drives"]


def calcium_response(
    ge_raw: float = 0.1,
    v_dend: float = -50,
    magnesium: float = CalciumParams.magnesium,
    spikes: int = 2,
    *,
    backend: BackendName = "auto",
) -> CalciumResponse:
    """Calcium at a fixed voltage (mV), with input and evenly spaced spikes from 20 to 120 ms."""
    first, end = INPUT_MS
    params = CalciumParams(magnesium=magnesium)
    drive, fired = np.zeros(TRIAL_MS), np.zeros(TRIAL_MS)
    drive[first:end] = checks.number("ge_raw", ge_raw, low=0)
    spikes = checks.whole("spikes", spikes, 0, end - first - 1)
    fired[np.linspace(first, end, spikes + 2, dtype=int)[1:-1]] = 1
    sources = calcium(fired, drive, checks.number("v_dend", v_dend), params, backend=backend)
    nmda = total_calcium(sources.nmda, 0, params.divisor)
    vgcc = total_calcium(0, sources.vgcc, params.divisor)
    voltages = np.append(np.arange(-90.0, 1), v_dend)
    gate = magnesium_block(voltages, magnesium) * calcium_flux(voltages)
    return CalciumResponse(nmda, vgcc, sources.total, voltages[:-1], gate[:-1], float(gate[-1]))


def cascade_response(
    prediction: float = 50,
    outcome: float = 80,
    cam_tau: float = CascadeParams.cam_tau,
    cap_tau: float = CascadeParams.cap_tau,
    cad_tau: float = CascadeParams.cad_tau,
    *,
    start: Start = "rest",
    backend: BackendName = "auto",
) -> CascadeResponse:
    """The cascade when calcium is ``prediction`` for 150 ms and then ``outcome`` for 50."""
    ca, params = phases(prediction, outcome), CascadeParams(cam_tau, cap_tau, cad_tau)
    return CascadeResponse(ca, cascade(ca, params, start=start, backend=backend))
