"""The team kernel that sums a rule's changes over a stretch of a recording, for all pairs.

Every rule here is linear in the sender's spikes. So a sender's spike has a *worth* to each
receiver, which depends on its time alone, and Δw is the sum of the worths at its spikes. For the
kinase rule, put each receiver's error into the credit's cascade at each moment of learning, and
run that backwards in time: it gives what a CaSyn product of 1 at any step adds to Δw. Times the
receiver's CaSyn, and run backwards through the CaSyn filter too, that is the worth.

A team takes one tile of receivers through some blocks of time. It goes forwards through them all,
then backwards, and holds the worths of only one block at a time, which stay in cache. Surrogates
cost only further sums, since they move the senders' spikes and leave the receivers'.
"""

from kinase_nb.arrays import Array
from kinase_nb.backends.teams import Tiles
from kinase_nb.equations import (
    bcm,
    cascade_step,
    casyn_step,
    coactivity,
    hebb,
    kinase_error,
    total_calcium,
    vgcc_step,
)
from kinase_nb.equations.value import Value

KINASE, STDP, HEBB, BCM = range(4)
# Places in ``p``. Every rule has a trace of the receiver's spikes, and a filter that runs
# backwards; the rest are the kinase rule's.
SPIKE_GAIN, TRACE_TAU, BACK_GAIN, BACK_TAU, GAIN, PER_SPIKE, VGCC_TAU, DIVISOR = range(8)
CAM_TAU, CAP_TAU, CAD_TAU, SYN_CAM_TAU, SYN_CAP_TAU, SYN_CAD_TAU = range(8, 14)
NUMBER, THETA = range(2)  # rows of ``own``: a receiver's place in its tile, and BCM's threshold
COUNT, TRACE = range(2)  # planes of ``table``; the trace gives way to the worth
WARM, FIRST, STOP = range(3)  # columns of ``parts``: blocks before FIRST only build up the state


def _count(
    counts: Tiles, steps: Value, number: Value, units: Array, ends: Array, places: Array
) -> None:
    """The spikes of a tile's receivers, in each step of one block."""
    zero = 0 * number
    for t in range(steps):
        counts[t] = zero
    lane = zero
    for n in range(units.shape[0]):
        one = zero + (number == lane)
        for k in range(ends[units[n]], ends[units[n] + 1]):
            counts[places[k]] = counts[places[k]] + one
        lane = lane + 1


def _add(sums: Tiles, worth: Tiles, senders: Array, ends: Array, places: Array) -> None:
    """Add the worths at each sender's spikes in one block, for the recording and each surrogate."""
    for row in range(senders.shape[0]):
        first, stop = ends[senders[row]], ends[senders[row] + 1]
        if stop > first:
            for run in range(places.shape[0]):
                total = sums[row, run]
                for k in range(first, stop):
                    total = total + worth[places[run, k]]
                sums[row, run] = total


def recording_kernel(
    team: Value,
    _rank: Value,
    _workers: Value,
    _meeting: Value,
    own: Tiles,
    sums: Tiles,
    activity: Tiles,
    tables: Tiles,
    starts: Tiles,
    errors: Tiles,
    rule: Array,
    p: Array,
    parts: Array,
    learn: Array,
    moments_before: Array,
    receivers: Array,
    senders: Array,
    ends: Array,
    places: Array,
) -> None:
    """Block b's spikes of unit u are ``ends[b, u]`` to ``ends[b, u + 1]`` of ``places[run]``.

    ``learn[b, t]`` is the number of moments of learning at the end of a step.
    """
    tile, part = team % receivers.shape[0], parts[team // receivers.shape[0]]
    number, theta, steps = own[tile, NUMBER], own[tile, THETA], learn.shape[1]
    counts, table, kind = tables[team, COUNT], tables[team, TRACE], rule[0]
    spike_gain, trace_tau, back_gain, back_tau = (
        p[SPIKE_GAIN],
        p[TRACE_TAU],
        p[BACK_GAIN],
        p[BACK_TAU],
    )
    per_spike, vgcc_tau, divisor, gain = p[PER_SPIKE], p[VGCC_TAU], p[DIVISOR], p[GAIN]
    zero = 0 * number

    trace, vgcc, cam, cap, cad = zero, zero, zero, zero, zero
    cam_tau, cap_tau, cad_tau = p[CAM_TAU], p[CAP_TAU], p[CAD_TAU]
    moment = moments_before[part[FIRST]]
    for block in range(part[WARM], part[STOP]):
        starts[team, block - part[WARM]] = trace
        _count(counts, steps, number, receivers[tile], ends[block], places[0])
        for t in range(steps):
            spikes = counts[t]
            trace = casyn_step(trace, spikes, spike_gain, trace_tau)
            if kind == KINASE:
                vgcc = vgcc_step(vgcc, spikes, per_spike, vgcc_tau)
                ca = total_calcium(zero, vgcc, divisor)
                cam, cap, cad = cascade_step(cam, cap, cad, ca, cam_tau, cap_tau, cad_tau)
                if learn[block, t] > 0 and block >= part[FIRST]:
                    errors[tile, moment] = learn[block, t] * kinase_error(cap, cad)
                    moment = moment + 1

    worth, cam, cap, cad = zero, zero, zero, zero
    cam_tau, cap_tau, cad_tau = p[SYN_CAM_TAU], p[SYN_CAP_TAU], p[SYN_CAD_TAU]
    for age in range(part[STOP] - part[WARM]):
        block = part[STOP] - 1 - age
        counted, trace = block >= part[FIRST], starts[team, block - part[WARM]]
        _count(counts, steps, number, receivers[tile], ends[block], places[0])
        for t in range(steps):
            after = casyn_step(trace, counts[t], spike_gain, trace_tau)
            table[t] = trace if kind == STDP else after  # STDP skips spikes in the same step
            trace = after
        total, squares = zero, zero
        for back in range(steps):
            t = steps - 1 - back
            drive, trace = zero, table[t]
            if kind == KINASE:
                if learn[block, t] > 0 and counted:
                    moment = moment - 1
                    drive = errors[tile, moment]
                cam, cap, cad = cascade_step(cam, cap, cad, drive, cam_tau, cap_tau, cad_tau)
                drive = coactivity(cad, trace, gain)
            elif counted and kind == STDP:
                drive = counts[t]
            elif counted:
                drive = hebb(zero + 1, trace) if kind == HEBB else bcm(zero + 1, trace, theta)
                total, squares = total + trace, squares + trace * trace
            later = worth
            worth = casyn_step(worth, drive, back_gain, back_tau)
            if kind != STDP:
                table[t] = worth
            else:
                table[t] = later - trace if counted else later
        activity[team, 0], activity[team, 1] = (
            activity[team, 0] + total,
            activity[team, 1] + squares,
        )
        _add(sums[team], table, senders, ends[block], places)
