"""The wiki prints ``X(t) =`` where it means the change in X. What if that is taken literally?"""

from typing import Annotated

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.equations import integrate, vgcc_step
from kinase_nb.params import CalciumParams, CascadeParams
from kinase_nb.results import Result


class AsPrinted(Result):
    vgcc_printed: Annotated[Array, "VGCC calcium in the 3 ms from a spike, as printed"]
    vgcc_meant: Annotated[Array, "as meant"]
    cap_printed: Annotated[float, "CaP after a second of CaM = 1, as printed"]
    cap_meant: Annotated[float, "as meant"]


def as_printed() -> AsPrinted:
    """Two of the page's equations, with the change in place of the new value, and as meant."""
    spike = CalciumParams.vgcc_per_spike, CalciumParams.vgcc_tau
    printed, meant = [0.0], [0.0]
    for fired in (1, 0, 0):
        printed.append(vgcc_step(printed[-1], fired, *spike) - printed[-1])
        meant.append(vgcc_step(meant[-1], fired, *spike))
    cap_printed = cap_meant = 0.0
    for _ in range(1000):
        cap_printed = integrate(cap_printed, 1, CascadeParams.cap_tau) - cap_printed
        cap_meant = integrate(cap_meant, 1, CascadeParams.cap_tau)
    return AsPrinted(np.array(printed[1:]), np.array(meant[1:]), cap_printed, cap_meant)
