"""The team kernel for rate networks: a team is a run, and a lane a unit.

``units`` and ``singles`` are the same memory, with the lanes hidden and in view. A GPU's lanes
must meet between a write through one and a read through the other.
"""

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.backends.teams import Tiles, meet
from kinase_nb.equations.channels import sigmoid
from kinase_nb.equations.hebbian import chl, cpca, generec, hebb, midpoint
from kinase_nb.equations.value import Value
from kinase_nb.online import columns as k
from kinase_nb.online.tiling import LOWEST, take_largest, weighted_sum

_GAIN = 4.0  # of a layer under inhibition


def _send_back(
    units: Tiles,
    singles: Array,
    weights: Tiles,
    layer: Array,
    above: Array,
    row: Value,
    lanes: Value,
) -> None:
    """BACK: a row of the layer above, through the forward weights in reverse."""
    for sender in range(layer[k.SIZE]):
        total = 0 * units[k.PLACE, 0]
        for tile in range(above[k.FIRST], above[k.STOP]):
            first = above[k.ROW] + (tile - above[k.FIRST]) * layer[k.SIZE]
            total = total + weights[first + sender] * units[row, tile]
        singles[k.BACK, layer[k.FIRST] * lanes + sender] = np.sum(total)


def _inhibit(units: Tiles, spare: Tiles, layer: Array, winners: Value) -> None:
    """Shift the net inputs, which are in PLUS, so that just ``winners`` of them are above 0."""
    for tile in range(layer[k.FIRST], layer[k.STOP]):
        spare[tile, 0] = np.where(units[k.PLACE, tile] > 0, units[k.PLUS, tile], LOWEST)
        spare[tile, 1] = units[k.PLACE, tile]
    last, following = np.max(spare[0, 1]), np.max(spare[0, 1])
    for _ in range(winners + 1):
        last = following
        following, _number = take_largest(spare, layer[k.FIRST], layer[k.STOP], 0, 1)
    for tile in range(layer[k.FIRST], layer[k.STOP]):
        units[k.PLUS, tile] = _GAIN * (units[k.PLUS, tile] - (last + following) / np.float32(2))


def _respond(
    units: Tiles,
    singles: Array,
    spare: Tiles,
    weights: Tiles,
    below: Array,
    layer: Array,
    plan: Array,
    hidden: Value,
    feedback: Value,
) -> None:
    for tile in range(layer[k.FIRST], layer[k.STOP]):
        first = layer[k.ROW] + (tile - layer[k.FIRST]) * below[k.SIZE]
        net = weighted_sum(
            weights, first, singles[k.PLUS], below[k.FIRST] * plan[k.LANES], below[k.SIZE]
        )
        units[k.PLUS, tile] = net + units[k.BIAS, tile] + feedback * units[k.BACK, tile]
    if hidden & (plan[k.INHIBITED] > 0):
        _inhibit(units, spare, layer, plan[k.INHIBITED])
    for tile in range(layer[k.FIRST], layer[k.STOP]):
        net = units[k.PLUS, tile]
        y = np.maximum(net, 0.0) if hidden & (plan[k.RELU] > 0) else sigmoid(net)
        units[k.PLUS, tile] = np.where(units[k.PLACE, tile] > 0, y, 0.0)


def _change(
    method: Value, x_minus: Value, x_plus: Value, y_minus: Value, y_plus: Value, delta: Value
) -> Value:
    if method == k.CHL:
        return chl(x_minus, x_plus, y_minus, y_plus)
    if method == k.MIDPOINT:
        return midpoint(x_minus, x_plus, y_minus, y_plus)
    if method == k.GENEREC:
        return generec(x_minus, y_minus, y_plus)
    return hebb(x_minus, delta)


def _learn(
    units: Tiles,
    singles: Array,
    weights: Tiles,
    below: Array,
    layer: Array,
    plan: Array,
    rate: Value,
    share: Value,
    biased: Value,
) -> None:
    senders, one = below[k.FIRST] * plan[k.LANES], np.float32(1)
    driven, hebbian = rate * (one - share), rate * share
    for tile in range(layer[k.FIRST], layer[k.STOP]):
        minus, plus, delta = units[k.MINUS, tile], units[k.PLUS, tile], units[k.DELTA, tile]
        first = layer[k.ROW] + (tile - layer[k.FIRST]) * below[k.SIZE]
        for i in range(below[k.SIZE]):
            x_minus, x_plus, w = (
                singles[k.MINUS, senders + i],
                singles[k.PLUS, senders + i],
                weights[first + i],
            )
            error = _change(plan[k.METHOD], x_minus, x_plus, minus, plus, delta)
            weights[first + i] = w + driven * error + hebbian * cpca(x_plus, plus, w)
        if biased:
            units[k.BIAS, tile] = units[k.BIAS, tile] + driven * _change(
                plan[k.METHOD], one, one, minus, plus, delta
            )


def _score(units: Tiles, top: Array) -> tuple[Value, Value, Value]:
    """The squared error; whether any output is off by 0.5; whether the on beat the off."""
    zero = 0 * units[k.PLACE, 0]
    squares, worst, weakest, strongest = zero, zero, zero - 2, zero - 1
    for tile in range(top[k.FIRST], top[k.STOP]):
        y, error, on = units[k.MINUS, tile], units[k.DELTA, tile], units[k.PLUS, tile] > 0.5
        squares, worst = squares + error * error, np.maximum(worst, np.abs(error))
        weakest = np.maximum(weakest, np.where(on, -y, -2.0))
        off = (units[k.PLUS, tile] <= 0.5) & (units[k.PLACE, tile] > 0)
        strongest = np.maximum(strongest, np.where(off, y, -1.0))
    low, high, wrong = -np.max(weakest), np.max(strongest), np.max(worst) >= 0.5
    ranked = (low > high) if (low < 2) & (high >= 0) else (np.max(worst) < 0.5)
    return np.sum(squares), np.float32(wrong), np.float32(ranked)


def rate_kernel(
    team: Value,
    rank: Value,
    workers: Value,
    meeting: Value,
    state: Tiles,  # (run, row, tile)
    synapses: Tiles,  # (run, row)
    scratch: Tiles,  # (run, tile, 2)
    patterns: Tiles,  # (pattern, slot, 0)
    tape: Tiles,  # (run, pattern, row, tile), if nothing learns
    flat: Array,  # (run, row, unit)
    plan: Array,
    layers: Array,
    settings: Array,
    passes: Array,
    labels: Array,
    scores: Array,  # (run, epoch, score)
) -> None:
    units, singles, weights, p = state[team], flat[team], synapses[team], settings[team]
    last, lanes, count = plan[k.LAYERS] - 1, plan[k.LANES], plan[k.PATTERNS]
    top, feedback, nothing = layers[last], p[k.FEEDBACK], np.float32(0) * p[k.FEEDBACK]
    for epoch in range(plan[k.EPOCHS]):
        squares, wrong, ranked = nothing, nothing, nothing
        for step in range(count):
            pattern = patterns[labels[team, passes[epoch * count + step]]]
            for tile in range(top[k.STOP]):
                units[k.PLUS, tile] = (
                    pattern[tile, 0] if tile < layers[0, k.STOP] else 0 * pattern[0, 0]
                )
                units[k.BACK, tile] = 0.0
            # The minus phase settles in PLUS, and is then copied. With one hidden layer, the
            # plus phase needs only one round.
            plus_rounds = plan[k.ROUNDS] if last > 2 else np.int64(1)
            for turn in range(plan[k.ROUNDS] + 1 + plus_rounds * np.int64(feedback > 0)):
                if turn == plan[k.ROUNDS]:
                    for tile in range(top[k.STOP]):
                        units[k.MINUS, tile] = units[k.PLUS, tile]
                    for tile in range(top[k.FIRST], top[k.STOP]):
                        units[k.PLUS, tile] = pattern[top[k.SLOT] + tile - top[k.FIRST], 0]
                        units[k.DELTA, tile] = units[k.PLUS, tile] - units[k.MINUS, tile]
                    continue
                for n in range(1, last + np.int64(turn < plan[k.ROUNDS])):
                    meet(meeting, workers)
                    if (n < last) & (feedback > 0) & (turn > 0):
                        _send_back(units, singles, weights, layers[n], layers[n + 1], k.PLUS, lanes)
                        meet(meeting, workers)
                    _respond(
                        units,
                        singles,
                        scratch[team],
                        weights,
                        layers[n - 1],
                        layers[n],
                        plan,
                        n < last,
                        feedback,
                    )
            if plan[k.BACKWARD] > 0:
                for back in range(1, last):
                    layer = layers[last - back]
                    meet(meeting, workers)
                    _send_back(
                        units, singles, weights, layer, layers[last - back + 1], k.DELTA, lanes
                    )
                    meet(meeting, workers)
                    for tile in range(layer[k.FIRST], layer[k.STOP]):
                        y = units[k.MINUS, tile]
                        slope = np.float32(y > 0) if plan[k.RELU] > 0 else y * (1 - y)
                        units[k.DELTA, tile] = slope * units[k.BACK, tile]
            meet(meeting, workers)

            square, is_wrong, is_ranked = _score(units, top)
            squares, wrong, ranked = squares + square, wrong + is_wrong, ranked + is_ranked
            if plan[k.LEARNS] > 0:
                for n in range(1, last + 1):
                    share = p[k.HEBBIAN] if (n < last) | (last == 1) else nothing
                    biased = (n == last) | (plan[k.INHIBITED] == 0)
                    _learn(
                        units,
                        singles,
                        weights,
                        layers[n - 1],
                        layers[n],
                        plan,
                        p[k.LRATE],
                        share,
                        biased,
                    )
            else:
                for tile in range(top[k.STOP]):
                    for row in range(k.BACK):
                        tape[team, step, row, tile] = units[row, tile]
            meet(meeting, workers)
        scores[team, epoch, k.SQUARED_ERROR] = squares / np.float32(count)
        scores[team, epoch, k.ERR] = wrong / np.float32(count)
        scores[team, epoch, k.ACCURACY] = ranked / np.float32(count)
