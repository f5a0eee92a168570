"""Change a living network by hand, in ways that keep it consistent."""

from dataclasses import replace
from typing import Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array, to_host
from kinase_nb.equations.stability import contrast, linear_weight
from kinase_nb.network.core import PLANES, Core

_LIMITS = {"Wt": (0, 2), "LWt": (0, 1), "SWt": (0, 1), "Vm": (-100, 0), "VmDend": (-100, 0)}
_FIXED = ("batch", "minus_ms", "plus_ms")


def kept(core: Core, name: str) -> tuple[str, str]:
    """The owner and the variable, if the network holds it between runs."""
    owner, variable = core.locate(name)
    traced = variable == "Tr" and core.design.params.trace_tau > 1
    if core.path(owner) and variable not in PLANES and not traced:
        raise ValueError(f"{name} is not kept between trials. Use step(..., record={name!r}).")
    return owner, variable


def _refit(core: Core, path: str, wt: Array, swt: Array) -> None:
    """Choose LWt so that Wt has this value, as nearly as SWt allows."""
    exponent = core.design.params.exponent
    lwt = linear_weight(wt / np.where(swt != 0, swt, np.inf), exponent)
    core.write(path, "LWt", lwt)
    core.write(path, "Wt", np.minimum(wt, 2 * swt))


def assign(core: Core, name: str, given: Any) -> None:
    """Wt = SWt × contrast(LWt) stays true: setting LWt moves Wt, and the other two move LWt."""
    owner, variable = kept(core, name)
    if variable == "Number":
        raise ValueError(f"{name} cannot be changed")
    values = checks.within(name, checks.array(name, given), *_LIMITS.get(variable, (-1e6, 1e6)))
    shape = core.shape(owner, variable)
    try:
        values = np.broadcast_to(to_host(values).astype(np.float32), shape)
    except ValueError:
        wanted = shape[1:] if len(shape) > 1 and shape[0] == 1 and not core.path(owner) else shape
        raise ValueError(f"{name} must have shape {wanted}, got {values.shape}") from None
    if not core.path(owner):
        core.write(owner, variable, values)
        return
    swt = core.read(owner, "SWt")
    if variable == "SWt" and ((values != 0) != (swt != 0)).any():
        raise ValueError(f"{name} must be 0 exactly where the path has no synapse")
    if variable == "Wt" and (values > 2 * swt + 1e-6).any():
        raise ValueError(f"{name} must be at most twice SWt, and so 0 where there is no synapse")
    values = values * (swt != 0)
    core.write(owner, variable, values)
    if variable == "LWt":
        core.write(owner, "Wt", swt * contrast(values, core.design.params.exponent))
    elif variable in ("Wt", "SWt"):
        _refit(core, owner, core.read(owner, "Wt"), core.read(owner, "SWt"))


def with_params(core: Core, changes: dict[str, Any]) -> Core:
    """A copy with other settings, and the same effective weights."""
    old, new = core.design.params, core.design.params.replace(**changes)
    for name in _FIXED:
        if getattr(old, name) != getattr(new, name):
            raise ValueError(f"{name} cannot change once a network is made")
    if (old.credit == "exact") != (new.credit == "exact"):
        raise ValueError('credit cannot change to or from "exact" once a network is made')
    changed = core.remade(replace(core.design, params=new))
    if new.exponent != old.exponent:
        for path in core.design.paths:
            _refit(changed, path.name, core.read(path.name, "Wt"), core.read(path.name, "SWt"))
    return changed
