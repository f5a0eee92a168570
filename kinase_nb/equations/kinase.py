"""Wiki page *Kinase algorithm*, "Kinase cascade": from calcium to a weight change."""

from kinase_nb.equations.temporal import integrate
from kinase_nb.equations.value import Value


def cascade_step(
    cam: Value, cap: Value, cad: Value, ca: Value, cam_tau: Value, cap_tau: Value, cad_tau: Value
) -> tuple[Value, Value, Value]:
    """Each stage follows the new value of the one before it."""
    cam = integrate(cam, ca, cam_tau)  # calmodulin
    cap = integrate(cap, cam, cap_tau)  # CaMKII, which potentiates
    cad = integrate(cad, cap, cad_tau)  # DAPK1, which depresses
    return cam, cap, cad


def kinase_error(cap: Value, cad: Value) -> Value:
    """δ: positive when calcium has lately risen, negative when it has fallen."""
    return cap - cad


def weight_change(delta: Value, syn: Value) -> Value:
    """Δw = (CaP − CaD)·Syn: the receiver's error times the synapse's credit."""
    return delta * syn
