"""The kinase cascade over time."""

from typing import Annotated

from numpy.typing import ArrayLike, DTypeLike

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.equations import cascade_step, kinase_error
from kinase_nb.equations.value import Value
from kinase_nb.models.scan import SIGNED, Scan, Start
from kinase_nb.params import CascadeParams
from kinase_nb.progress import Progress
from kinase_nb.results import Result


class Cascade(Result):
    cam: Annotated[Array, "calmodulin, at each ms"]
    cap: Annotated[Array, "the fast kinase, CaMKII"]
    cad: Annotated[Array, "the slow kinase, DAPK1"]
    delta: Annotated[Array, "the error, CaP − CaD"]


def cascade_kernel(
    lane: Value,
    calcium: Array,
    cam_out: Array,
    cap_out: Array,
    cad_out: Array,
    delta_out: Array,
    state: Array,
    taus: Array,
) -> None:
    cam, cap, cad = state[0, lane], state[1, lane], state[2, lane]
    cam_tau, cap_tau, cad_tau = taus[0], taus[1], taus[2]
    for t in range(calcium.shape[0]):
        cam, cap, cad = cascade_step(cam, cap, cad, calcium[t, lane], cam_tau, cap_tau, cad_tau)
        cam_out[t, lane], cap_out[t, lane], cad_out[t, lane] = cam, cap, cad
        delta_out[t, lane] = kinase_error(cap, cad)
    state[0, lane], state[1, lane], state[2, lane] = cam, cap, cad


_scan = Scan(cascade_kernel, {"calcium": SIGNED}, outputs=4, operations=15)


def cascade(
    calcium: ArrayLike,
    params: CascadeParams = CascadeParams(),
    *,
    start: Start = "rest",
    backend: BackendName = "auto",
    dtype: DTypeLike | None = None,
    progress: Progress = True,
) -> Cascade:
    """Drive CaM, CaP and CaD with ``calcium``: a step per ms, time first, any further axes."""
    signal = checks.series("calcium", calcium)
    taus = checks.instance("params", params, CascadeParams).taus
    return Cascade(*_scan([signal], taus, (1, 1, 1), start, backend, dtype, progress))
