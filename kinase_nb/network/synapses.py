"""Part of the kernel: spikes cross the synapses, and the synapses learn.

A tile's synapses in one path are neighbouring rows, one for each sender.
"""

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.backends.teams import Tiles
from kinase_nb.equations.hebbian import cpca
from kinase_nb.equations.kinase import weight_change
from kinase_nb.equations.membrane import clip
from kinase_nb.equations.stability import contrast, soft_bound, zero_sum
from kinase_nb.equations.temporal import integrate
from kinase_nb.equations.value import Value
from kinase_nb.network import columns as k
from kinase_nb.network import variables as v


def list_spikes(spike: Value, number: Value, fired: Array) -> None:
    """Write down how many of the tile's neurons fired, and then which."""
    count, left = np.int64(np.sum(spike)), spike * number
    fired[0] = count
    for place in range(count):
        last = np.max(left)
        fired[1 + place] = np.int64(last) - 1
        left = np.where(left == last, 0.0, left)


def gather(total: Value, weights: Tiles, row: Value, path: Array, fired: Array) -> Value:
    """Add the weights from the senders that fired. Few do, so this beats a matrix product."""
    for tile in range(path[k.FIRST], path[k.STOP]):
        for place in range(fired[tile, 0]):
            total = total + weights[row + fired[tile, 1 + place]]
    return total


def _apply(synapses: Tiles, row: Value, dwt: Value, exponent: Value) -> None:
    if np.max(np.abs(dwt)) > 0:  # most rows do not change, and memory is what a large net waits for
        lwt = clip(synapses[v.LWt, row] + dwt, 0.0, 1.0)
        synapses[v.DSWt, row] = synapses[v.DSWt, row] + dwt
        synapses[v.LWt, row] = lwt
        synapses[v.Wt, row] = synapses[v.SWt, row] * contrast(lwt, exponent)


def learn(
    state: Tiles,
    singles: Array,
    tile: Value,
    synapses: Tiles,
    changes: Tiles,
    credits: Tiles,
    first_row: Value,
    path: Array,
    settings: Array,
    p: Array,
    plan: Array,
    newest: Value,
    rate: Value,
) -> None:
    """Change one tile's synapses in one path. ``singles`` is ``state`` with its lanes in view."""
    span, exponent = np.int64(p[k.SPAN]), np.int64(p[k.CONTRAST])
    worth, bins, mask, width = plan[k.WORTH_ROW], plan[k.BIN_ROW], plan[k.BIN_MASK], plan[k.WIDTH]
    zero = 0 * state[0, tile, v.Learns]
    total, count = zero, zero
    for sender in range(path[k.SIZE]):
        row, up, down, hebbian = first_row + sender, zero, zero, zero
        their_tile = sender // width
        for item in range(plan[k.ITEMS]):
            s, theirs = state[item, tile], singles[item, path[k.FIRST] + their_tile]
            syn = zero
            for back in range(span):
                their_bin = theirs[bins + ((newest - back) & mask), sender - their_tile * width]
                syn = syn + s[worth + back] * their_bin
            trace = syn
            if plan[k.KEEPS_CREDITS] > 0:
                old = credits[v.Tr, item, row]
                if p[k.TRACE_TAU] > 1:
                    trace = integrate(old, syn, p[k.TRACE_TAU])
                credits[v.Syn, item, row] = syn
                credits[v.Tr, item, row] = np.where(s[v.Learns] > 0, trace, old)
            change = weight_change(s[v.LrnUsed], trace)
            change = np.where(syn > settings[k.SYN_THRESHOLD], change, 0.0)
            up, down = up + np.maximum(change, 0.0), down + np.minimum(change, 0.0)
            if p[k.HEBBIAN] > 0:
                x = np.minimum(zero + theirs[v.CaD, sender - their_tile * width], 1.0)
                hebbian = hebbian + cpca(x, s[v.CaD], synapses[v.LWt, row])
        dwt = zero
        if (np.max(up - down) > 0) | (p[k.HEBBIAN] > 0):
            lwt = synapses[v.LWt, row] if p[k.SOFT_BOUND] > 0 else zero + 0.5
            dwt = (soft_bound(up, down, lwt) + p[k.HEBBIAN] * hebbian) * settings[k.LRATE] * rate
            dwt = np.where(synapses[v.SWt, row] != 0, dwt, 0.0)
            if settings[k.SUB_MEAN] > 0:
                total, count = total + dwt, count + np.float32(dwt != 0)
            else:
                _apply(synapses, row, dwt, exponent)
        if plan[k.KEEPS_CHANGES] > 0:
            changes[row] = dwt
    if settings[k.SUB_MEAN] > 0:
        for row in range(first_row, first_row + path[k.SIZE]):
            changes[row] = zero_sum(changes[row], total, count, settings[k.SUB_MEAN])
            _apply(synapses, row, changes[row], exponent)
