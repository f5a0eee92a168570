"""Move what a network has learned into a weight file's contents, and back."""

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.equations.stability import linear_weight
from kinase_nb.network.core import Core
from kinase_nb.network.wts import LayerWeights, PathWeights, Weights
from kinase_nb.progress import uninterrupted

_OF_LAYERS, _OF_UNITS = ("ActMAvg", "GiMult"), ("ActAvg", "TrgAvg")


def weights_of(core: Core, name: str) -> Weights:
    layers, paths = {}, {}
    for layer in core.design.layers:
        metadata = {key: str(core.read(layer.name, key)[0]) for key in _OF_LAYERS}
        layers[layer.name] = LayerWeights(
            metadata, {x: core.read(layer.name, x) for x in _OF_UNITS}
        )
    for path in core.design.paths:
        wt, swt = core.read(path.name, "Wt").T, core.read(path.name, "SWt").T
        receivers, senders = at = np.nonzero(swt)
        ends = path.sender, path.receiver
        paths[path.name] = PathWeights(*ends, senders, receivers, wt[at], swt[at], len(wt), {})
    return Weights(name, layers, paths, {})


def _same_names(what: str, ours: list[str], theirs: list[str]) -> None:
    faults = [
        f"only the {side} has the {what}{'s' * (len(only) > 1)} {', '.join(map(repr, only))}"
        for side, mine, other in (("network", ours, theirs), ("file", theirs, ours))
        if (only := [name for name in mine if name not in other])
    ]
    if faults:
        raise ValueError(f"The weights do not fit: {'; '.join(faults)}")


def _planes(core: Core, name: str, path: PathWeights) -> dict[str, Array]:
    swt = core.read(name, "SWt")
    used = int(path.senders.max(initial=-1)) + 1
    if path.n_receivers != swt.shape[1] or used > len(swt):
        raise ValueError(
            f"The weights do not fit: path {name!r} runs from {used:,} units of {path.sender!r} to "
            f"{path.n_receivers:,} of {path.receiver!r} in the file, but the network's layers have "
            f"{swt.shape[0]:,} and {swt.shape[1]:,}"
        )
    mask = path.mask(len(swt))
    if (mask != (swt != 0)).any():
        raise ValueError(
            f"The weights do not fit: path {name!r} joins other pairs of units in the file "
            f"({mask.sum():,}, from {used:,} units of {path.sender!r}) than in the network "
            f"({np.count_nonzero(swt):,}, from {len(swt):,}). If the layers' sizes are right, make "
            f"the path with connectivity=weights.paths[{name!r}].mask({len(swt)})."
        )
    wt = path.matrix(checks.within(f"Wt of path {name!r}", path.wt, 0, 2), len(swt))
    if path.swt is not None:
        swt = path.matrix(checks.within(f"Wt1 of path {name!r}", path.swt, 0, 1), len(swt))
    # Wt is at most twice SWt, and SWt is 0 only where there is no synapse.
    swt = np.maximum(swt, np.maximum(wt / 2, 1e-6)) * mask
    lwt = linear_weight(wt / np.where(mask, swt, 1), core.design.params.exponent)
    return {"Wt": wt, "SWt": swt, "LWt": lwt, "DSWt": 0 * wt}


def _of_layer(core: Core, name: str, layer: LayerWeights) -> dict[str, Array]:
    found = {key: layer.units[key] for key in _OF_UNITS if key in layer.units}
    size = core.design.layer(name).size
    for key, values in found.items():
        if len(values) != size:
            raise ValueError(
                f"The weights do not fit: layer {name!r} has {len(values):,} units in the file, "
                f"and {size:,} in the network"
            )
        checks.within(f"{key} of layer {name!r}", values, 0, 1e6)
    for key in layer.metadata.keys() & set(_OF_LAYERS):
        try:
            found[key] = np.array(checks.number(key, float(layer.metadata[key]), 0, 1e6))
        except ValueError as error:
            raise ValueError(f"{key} of layer {name!r} cannot be used: {error}") from None
    return found


def load_into(core: Core, weights: Weights) -> None:
    """Everything is checked before anything changes."""
    _same_names("layer", [x.name for x in core.design.layers], list(weights.layers))
    _same_names("path", [x.name for x in core.design.paths], list(weights.paths))
    values = {name: _of_layer(core, name, layer) for name, layer in weights.layers.items()}
    values |= {name: _planes(core, name, path) for name, path in weights.paths.items()}
    with uninterrupted():
        for owner, variables in values.items():
            for variable, new in variables.items():
                core.write(owner, variable, new)
