"""Draw a new network's synapses and activity targets."""

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.equations.stability import (
    SWT_HIGH,
    SWT_LOW,
    TARGET_HIGH,
    TARGET_LOW,
    contrast,
    linear_weight,
)
from kinase_nb.network.core import Core
from kinase_nb.network.design import Design, Path

MEAN, HALF_WIDTH = 0.5, 0.25  # of the uniform draw


def _mask(path: Path, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    if np.ndim(path.connectivity):
        return path.connectivity
    senders, lateral = shape[0], path.sender == path.receiver  # no neuron sends to itself
    if path.connectivity == 1:
        return ~np.eye(senders, dtype=bool) if lateral else np.ones(shape, bool)
    fan_in = max(1, round(path.connectivity * (senders - lateral)))
    lots = rng.random(shape, np.float32)
    if lateral:
        np.fill_diagonal(lots, 2)
    mask = np.zeros(shape, bool)
    np.put_along_axis(mask, lots.argpartition(fan_in - 1, axis=0)[:fan_in], True, axis=0)
    return mask & (lots < 2)


def _draw(design: Design, path: Path, mask: Array, rng: np.random.Generator) -> list[Array]:
    """SWt and LWt."""
    hidden = design.layer(path.receiver).kind == "hidden"
    spread = (2 * rng.random(mask.shape, np.float32) - 1) * HALF_WIDTH
    swt = MEAN + design.params.swt_share * hidden * spread
    lwt = linear_weight((MEAN + spread) / swt, design.params.exponent)
    mean = swt.sum(axis=0, where=mask) / np.maximum(mask.sum(axis=0, dtype=np.float32), 1)
    return [np.clip(swt + (MEAN - mean), SWT_LOW, SWT_HIGH), lwt]


def new_core(design: Design) -> Core:
    """A back path starts as the mirror image of the forward one."""
    core = Core(design)
    for index, layer in enumerate(design.layers):
        rng = np.random.default_rng([design.seed, 0, index])
        targets = rng.permutation(np.linspace(TARGET_LOW, TARGET_HIGH, layer.size))
        core.write(layer.name, "TrgAvg", targets)
        core.write(layer.name, "ActAvg", layer.nominal * targets)
        core.write(layer.name, "ActMAvg", layer.nominal)
    by_ends = {(path.sender, path.receiver): path for path in design.paths}
    for path in sorted(design.paths, key=design.is_back):
        ends = design.position[path.sender], design.position[path.receiver]
        rng = np.random.default_rng([design.seed, 1, *ends])
        mask = _mask(path, core.shape(path.name, "Wt"), rng)
        swt, lwt = _draw(design, path, mask, rng)
        forward = by_ends.get((path.receiver, path.sender))
        if forward and design.is_back(path):
            mirror = core.read(forward.name, "SWt").T
            shares = forward.connectivity, path.connectivity
            if not any(map(np.ndim, shares)) and shares[0] == shares[1]:
                mask = mirror != 0
            lwt = np.where(mirror != 0, core.read(forward.name, "LWt").T, lwt)
            swt = np.where(mirror != 0, mirror, swt)
        core.write(path.name, "SWt", swt * mask)
        core.write(path.name, "LWt", lwt * mask)
        core.write(path.name, "Wt", swt * mask * contrast(lwt, design.params.exponent))
    return core
