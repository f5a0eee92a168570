"""The team kernel for one layer of rate units: a team is a run, and a lane a unit.

With ACROSS there is one unit, and its inputs are spread over the lanes. Then ``data`` is tiled too.
"""

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.backends.teams import Tiles
from kinase_nb.equations.hebbian import bcm, cpca, hebb, neighbourhood, oja, threshold_step
from kinase_nb.equations.temporal import integrate
from kinase_nb.equations.value import Value
from kinase_nb.online import columns as k
from kinase_nb.online.tiling import LOWEST, take_largest, weighted_sum

_MEMORY = 1000  # samples over which the size of a unit's changes is averaged
_LARGE = 2.0**20
_SLIGHT = 1e-9  # an activity that moves no weight


def update(rule: Value, x: Value, y: Value, w: Value, theta: Value) -> Value:
    """All the built-in rules share one compiled kernel. A user's rule takes this one's place."""
    if rule == k.CPCA:
        return cpca(x, y, w)
    if rule == k.OJA:
        return oja(x, y, w)
    if rule == k.BCM:
        return bcm(x, y, theta)
    return hebb(x, y)


def _fallen(first: Value, fall: Value, age: Value) -> Value:
    return first * np.exp(fall * age) if fall != 0 else first + 0 * age


def _approach(unit: Tiles, x: Array, rate: Value, following: Array, inputs: Value) -> None:
    """Move toward x, and in the same pass over the weights measure the following sample.

    NET becomes −½‖following − w‖², which ranks units as x·w would if all were of one length.
    """
    # Most of a large map is too far from the winner for float32 to hold its change.
    y = unit[k.ACTIVITY]
    moves, pull = np.max(np.where(rate > 0, y, 0.0)) >= _SLIGHT, rate * y
    even, odd = 0 * y, 0 * y  # two sums hide the wait for each other
    for i in range(inputs):
        w = unit[k.WEIGHTS + i]
        if moves:
            w = w + cpca(x[i], pull, w)
            unit[k.WEIGHTS + i] = w
        gap = w - following[i]
        even, odd = odd, even + gap * gap
    unit[k.NET] = -0.5 * (even + odd)


def _compete(units: Tiles, plan: Array, p: Array, width: Value) -> None:
    """Turn the net inputs into activities."""
    tiles, zero = plan[k.TILES], 0 * width
    for tile in range(tiles):
        net = units[tile, k.NET] - p[k.FAIRNESS] * units[tile, k.USAGE]
        units[tile, k.NET] = np.where(units[tile, k.NUMBER] > 0, net, LOWEST)
        units[tile, k.ACTIVITY] = 0.0
    for _ in range(np.int64(p[k.WINNERS])):
        best, winner = take_largest(units, 0 * tiles, tiles, k.NET, k.NUMBER)
        row, column = 0 * tiles, 0 * tiles
        if plan[k.RESPONSE] == k.MAP:
            row = (np.int64(winner) - 1) // plan[k.GRID_COLUMNS]
            column = np.int64(winner) - 1 - row * plan[k.GRID_COLUMNS]
        total = zero
        for tile in range(tiles):
            unit = units[tile]
            y = np.where(unit[k.NUMBER] == winner, 1.0, unit[k.ACTIVITY])
            if plan[k.RESPONSE] == k.SOFT:
                y = y + np.exp(p[k.SHARPNESS] * np.maximum(unit[k.NET] - best, -1e30))
            if plan[k.RESPONSE] == k.MAP:
                rows_away = unit[k.GRID_ROW] - np.float32(row)
                y = neighbourhood(rows_away, unit[k.GRID_COLUMN] - np.float32(column), width)
            unit[k.ACTIVITY] = np.where(unit[k.NUMBER] > 0, y, 0.0)
            total = total + unit[k.ACTIVITY]
        if plan[k.RESPONSE] == k.SOFT:
            everyone = np.sum(total)
            for tile in range(tiles):
                units[tile, k.ACTIVITY] = units[tile, k.ACTIVITY] / everyone


def _explain(units: Tiles, plan: Array) -> None:
    """Write into each unit's scratch the part of the input that other units account for."""
    tiles, scratch = plan[k.TILES], k.WEIGHTS + plan[k.INPUTS]
    for i in range(plan[k.INPUTS]):
        so_far = 0 * units[0, k.ACTIVITY]
        for tile in range(tiles):
            own = units[tile, k.ACTIVITY] * units[tile, k.WEIGHTS + i]
            if plan[k.SHARING] == k.IN_ORDER:
                units[tile, scratch + i] = so_far + (np.cumsum(own) - own)
            if (plan[k.SHARING] == k.TOGETHER) | (tile < tiles - 1):
                so_far = so_far + np.sum(own)
        if plan[k.SHARING] == k.TOGETHER:
            for tile in range(tiles):
                own = units[tile, k.ACTIVITY] * units[tile, k.WEIGHTS + i]
                units[tile, scratch + i] = so_far - own


def _respond_to_rest(units: Tiles, plan: Array) -> None:
    """Take from each activity what the units before have explained.

    At the solution that is nothing. On the way, it would drown a component that is 10⁻⁵ times as
    strong as the first, as raw tables often have.
    """
    for tile in range(plan[k.TILES]):
        unit = units[tile]
        y = unit[k.NET]
        for row in range(k.WEIGHTS, k.WEIGHTS + plan[k.INPUTS]):
            y = y - unit[row] * unit[row + plan[k.INPUTS]]
        unit[k.ACTIVITY] = y


def _take_even_step(unit: Tiles, inputs: Value, size: Value, rate: Value, done: Value) -> None:
    """Apply the change in scratch, scaled so that a usual step has the length ``rate``.

    This sample counts toward what is usual, so that no outlier can throw the weights far.
    """
    tau = np.float32(done + 1 if done < _MEMORY else np.int64(_MEMORY))
    unit[k.POWER] = integrate(unit[k.POWER], size, tau)
    step = rate / np.sqrt(unit[k.POWER] + 1e-36)
    for row in range(k.WEIGHTS, k.WEIGHTS + inputs):
        unit[row] = unit[row] + step * unit[row + inputs]


def _rescale(unit: Tiles, inputs: Value) -> None:
    """Hebb's rule is linear in w, so its growth can be counted apart, where it cannot overflow."""
    size = np.abs(unit[k.ACTIVITY])
    if np.max(size) > _LARGE:
        doublings, factor = 0 * size, 0 * size + 1
        for _ in range(6):  # which reaches the top of float32
            large = size * factor > _LARGE
            doublings, factor = (
                doublings + 20 * np.float32(large),
                np.where(large, factor / _LARGE, factor),
            )
        unit[k.DOUBLINGS] = unit[k.DOUBLINGS] + doublings
        for row in range(k.WEIGHTS, k.WEIGHTS + inputs):
            unit[row] = unit[row] * factor


def layer_kernel(
    team: Value,
    rank: Value,
    workers: Value,
    meeting: Value,
    state: Tiles,  # (run, tile, row)
    tape: Tiles,  # (run, frame, tile, row)
    given: Tiles,  # (sample, tile, 0): activities, if they are not the units' own
    data: Array,  # (sample, input)
    plan: Array,
    settings: Array,
    passes: Array,
    labels: Array,
) -> None:
    units, p, tiles, inputs = state[team], settings[team], plan[k.TILES], plan[k.INPUTS]
    rule, response, every = plan[k.RULE], plan[k.RESPONSE], plan[k.RECORD_EVERY]
    shared, adaptive, scratch = plan[k.SHARING] != k.ALONE, plan[k.ADAPTIVE] > 0, k.WEIGHTS + inputs
    zero, frame, until_frame = 0 * units[0, k.NUMBER], 0 * every, every - plan[k.START] % every
    per_step = np.float32(1) / np.float32(plan[k.HORIZON])
    by_distance, last = plan[k.BY_DISTANCE] > 0, plan[k.STEPS] - 1
    if by_distance:
        first = data[labels[team, passes[0]]]
        for tile in range(tiles):
            _approach(units[tile], first, zero, first, inputs)
    for step in range(plan[k.STEPS]):
        sample, done = labels[team, passes[step]], plan[k.START] + step
        x = data[sample]
        age = np.minimum(zero + np.float32(done) * per_step, 1.0)
        rate = _fallen(p[k.RATE], p[k.RATE_FALL], age)

        for tile in range(tiles):
            unit = units[tile]
            if response == k.GIVEN:
                unit[k.NET] = given[sample, tile, 0]
            elif not by_distance:
                unit[k.NET] = weighted_sum(unit, k.WEIGHTS, x, 0 * inputs, inputs)
            if plan[k.ACROSS] > 0:
                unit[k.NET] = np.sum(unit[k.NET])
            unit[k.ACTIVITY] = unit[k.NET]
            if response == k.RECTIFIED:
                unit[k.ACTIVITY] = np.maximum(unit[k.NET], 0.0)
        if (response >= k.HARD) & (response <= k.MAP):
            _compete(units, plan, p, _fallen(p[k.WIDTH], p[k.WIDTH_FALL], age))
        if shared:
            _explain(units, plan)
        if shared & adaptive & (plan[k.SHARING] == k.IN_ORDER):
            _respond_to_rest(units, plan)
            _explain(units, plan)

        for tile in range(tiles):
            unit, size = units[tile], zero
            y, theta = unit[k.ACTIVITY], unit[k.THRESHOLD]
            unit[k.THRESHOLD] = threshold_step(theta, y, p[k.TAU])
            unit[k.USAGE] = integrate(unit[k.USAGE], y, 100.0)
            if by_distance:
                following = data[labels[team, passes[step + np.int64(step < last)]]]
                _approach(unit, x, rate, following, inputs)
                continue
            if (rule == k.CPCA) & (tiles > 1):  # noqa: SIM102, since a GPU has no lazy "and"
                if np.max(y) < _SLIGHT:
                    continue
            for i in range(inputs):
                w, left = unit[k.WEIGHTS + i], zero + x[i]
                if shared:
                    left = left - unit[scratch + i]
                change = update(rule, left, y, w, theta)
                if adaptive:
                    unit[scratch + i], size = change, size + change * change
                else:
                    unit[k.WEIGHTS + i] = w + rate * change
            if adaptive:
                if plan[k.ACROSS] > 0:
                    size = zero + np.sum(size)
                _take_even_step(unit, inputs, size, rate, done)
            if rule == k.HEBB:
                _rescale(unit, inputs)

        until_frame = until_frame - 1
        if until_frame == 0:
            for tile in range(tiles):
                for row in range(scratch):
                    tape[team, frame, tile, row] = units[tile, row]
            frame, until_frame = frame + 1, every
