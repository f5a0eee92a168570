"""The team kernel that runs a network through cycles and trials; see ``backends/teams.py``.

A cycle has three parts, with a meeting after each of the first two: every tile sums what its
layer's inhibition needs, its neurons step, and it gathers the new spikes. Sums go tile by tile in
a fixed order, so the number of workers changes no bit.
"""

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.backends.teams import Tiles, meet
from kinase_nb.equations.eligibility import eligibility_step
from kinase_nb.equations.stability import target_step
from kinase_nb.equations.temporal import integrate
from kinase_nb.equations.value import Value
from kinase_nb.network import columns as k
from kinase_nb.network import variables as v
from kinase_nb.network.neuron import (
    clamp,
    end_trial,
    fire,
    follow_calcium,
    inhibit,
    open_channels,
    show_outcome,
    start_trial,
)
from kinase_nb.network.receiver import (
    count_from_new_trial,
    decide,
    snapshot,
    value_bins,
    watch_for_peak,
    weigh_error,
)
from kinase_nb.network.synapses import gather, learn, list_spikes


def _layer_mean(sums: Array, place: Array, column: Value) -> Value:
    total = sums[place[k.FIRST], column]
    for tile in range(place[k.FIRST] + 1, place[k.STOP]):
        total = total + sums[tile, column]
    return total / np.float32(place[k.SIZE])


def _layer_max(sums: Array, place: Array, column: Value) -> Value:
    most = sums[place[k.FIRST], column]
    for tile in range(place[k.FIRST] + 1, place[k.STOP]):
        most = sums[tile, column] if sums[tile, column] > most else most
    return most


def _record(s: Tiles, tape: Tiles, time: Value, probes: Array, place: Array, tiles: Value) -> None:
    slot = probes[1 + place[k.TILE]]
    if slot >= 0:
        for variable in range(probes[0]):
            tape[time, place[k.ITEM], slot, variable] = s[probes[1 + tiles + variable]]


def _average(state: Tiles, tile: Value, items: Value, own: Tiles, p: Array, sums: Array) -> None:
    """The slow averages of a tile, over the items of a trial."""
    gap, error, late = 0 * own[v.ActAvg], 0 * own[v.ActAvg], 0 * own[v.ActAvg]
    for item in range(items):
        s = state[item, tile]
        gap = gap + (s[v.ActM] - own[v.ActAvg])
        error, late = error + (s[v.CaP] - s[v.CaD]), late + s[v.ActLateM]
    # Axon divides by 20 whatever the batch, which overshoots above 20 items and diverges above 40.
    own[v.ActAvg] = own[v.ActAvg] + gap / np.float32(items if items > 20 else np.int64(20))
    own[v.DTrgAvg] = own[v.DTrgAvg] + p[k.TARGET_RATE] * error
    sums[k.SUM_DTRG], sums[k.SUM_ACT] = np.sum(own[v.DTrgAvg]), np.sum(late) / np.float32(items)


def _settle(own: Tiles, sums: Array, place: Array, learns: Value) -> None:
    """The slow averages that need the whole layer's."""
    last = own[v.ActMLast]
    own[v.ActMAvg] = np.where(last >= 1e-4, integrate(own[v.ActMAvg], last, 20.0), own[v.ActMAvg])
    own[v.ActMLast] = _layer_mean(sums, place, k.SUM_ACT)
    if learns > 0:
        mean = _layer_mean(sums, place, k.SUM_DTRG)
        own[v.TrgAvg], own[v.DTrgAvg] = target_step(own[v.TrgAvg], own[v.DTrgAvg], mean), 0.0


def network_kernel(
    team: Value,
    rank: Value,
    workers: Value,
    meeting: Value,
    state: Tiles,  # (team, item, tile, row)
    shared: Tiles,  # (network, tile, variable)
    synapses: Tiles,  # (network, plane, row)
    changes: Tiles,  # (network, row)
    credits: Tiles,  # (network, plane, item, row)
    patterns: Tiles,  # (pattern, slot)
    cycle_tape: Tiles,  # (team, cycle, item, slot, variable)
    trial_tape: Tiles,  # (team, trial, item, slot, variable)
    singles: Array,  # state again, with its last axis
    plan: Array,
    places: Array,
    paths: Array,
    settings: Array,
    path_settings: Array,
    target_weights: Array,  # of the bins, newest first
    order: Array,  # (team, trial, item): which pattern
    rates: Array,  # (network, trial): factor on the learning rate
    probes: Array,
    sums: Array,
    fired: Array,  # (team, item, tile, 1 + width)
) -> None:
    net, tiles, items = team // plan[k.COPIES], plan[k.TILES], plan[k.ITEMS]
    minus, length = plan[k.MINUS], plan[k.LENGTH]
    # A job is one tile of one item.
    start, stop = rank * items * tiles // workers, (rank + 1) * items * tiles // workers
    for step in range(plan[k.CYCLES]):
        cycle = plan[k.START] + step
        now, trial = cycle % length, cycle // length - plan[k.START] // length
        ms, last, newest = np.float32(now), now == length - 1, cycle // plan[k.BIN]
        flight = plan[k.FLIGHT_ROW] + (cycle & plan[k.FLIGHT_MASK])
        bin_row = plan[k.BIN_ROW] + (newest & plan[k.BIN_MASK])
        keep_bin = np.float32(cycle > newest * plan[k.BIN])
        act_tau = np.float32(40.0) if now < minus else np.float32(40 / 3)
        # RLRate drives nothing within a trial, so it is worked out only for someone who looks.
        watched = last | (step == plan[k.CYCLES] - 1) | (probes[k.EVERY_CYCLE, 0] > 0)

        for job in range(start, stop):
            place, item, tile = places[job], places[job, k.ITEM], places[job, k.TILE]
            s, mine = state[team, item, tile], sums[team, item, tile]
            if now == 0:
                start_trial(s, settings[net, place[k.LAYER]])
                count_from_new_trial(s, np.float32(length))
                if place[k.KIND] == k.INPUT:
                    clamp(s, patterns[order[team, trial, item], place[k.PATTERN]])
                if place[k.KIND] == k.TARGET:
                    s[v.Target] = patterns[order[team, trial, item], place[k.PATTERN]]
            if (now == minus) & (place[k.KIND] == k.TARGET):
                show_outcome(s)
            s[v.GeRaw], s[flight] = s[flight], 0.0
            mine[k.SUM_GE], mine[k.SUM_SPIKES] = np.sum(s[v.GeRaw]), np.sum(s[v.Spike])
            mine[k.SUM_EXT], mine[k.MAX_CAD] = np.sum(s[v.GeExt]), np.max(s[v.CaD])
        meet(meeting, workers)

        arriving, firing, external = ms, ms, ms  # until the first job sets them
        for job in range(start, stop):
            place, item, tile = places[job], places[job, k.ITEM], places[job, k.TILE]
            s, own, totals = state[team, item, tile], shared[net, tile], sums[team, item]
            p, kind = settings[net, place[k.LAYER]], place[k.KIND]
            if (job == start) | (tile == place[k.FIRST]):
                arriving = _layer_mean(totals, place, k.SUM_GE)
                firing = _layer_mean(totals, place, k.SUM_SPIKES)
                external = _layer_mean(totals, place, k.SUM_EXT)
            s[v.FFs], s[v.FBs], s[v.GeExts] = arriving, firing, external
            if now == minus - 1:
                s[v.ActLateM] = s[v.Act]
            if last:
                s[v.ActLateP] = s[v.Act]
            inhibit(s, p, np.float32(external > 0.05), own[v.GiMult])
            open_channels(s, p)
            fire(s, p, act_tau)
            follow_calcium(s, p)
            s[bin_row] = keep_bin * s[bin_row] + s[v.CaSyn] / np.float32(plan[k.BIN])
            list_spikes(s[v.Spike], own[v.Number], fired[team, item, tile])

            if last | (p[k.ONCE_A_TRIAL] == 0):
                tau = p[k.ELIGIBILITY_TAU]
                s[v.ETrace] = eligibility_step(s[v.ETrace], s[v.CaD], s[v.CaDPrev], tau)
            if watched | (p[k.PEAK_TIMED] > 0):
                weigh_error(s, p, _layer_max(totals, place, k.MAX_CAD))
            if p[k.PEAK_TIMED] > 0:
                watch_for_peak(s, p, ms)
                snapshot(s, plan, cycle, ms)
            if now == minus - 1:
                s[v.ActM] = s[v.ActInt]
            if last:
                end_trial(s, p)
                moment = decide(s, p, plan, kind, cycle)
                value_bins(s, p, plan, kind, newest, moment, target_weights)
                _record(s, trial_tape[team], trial, probes[k.EVERY_TRIAL], place, tiles)
            _record(s, cycle_tape[team], step, probes[k.EVERY_CYCLE], place, tiles)
        meet(meeting, workers)

        for job in range(start, stop):
            place, item, tile = places[job], places[job, k.ITEM], places[job, k.TILE]
            s = state[team, item, tile]
            for index in range(place[k.FIRST_PATH], place[k.STOP_PATH]):
                path = paths[index]
                row = path[k.ROW] + (tile - place[k.FIRST]) * path[k.SIZE]
                due = plan[k.FLIGHT_ROW] + ((cycle + path[k.DELAY] + 1) & plan[k.FLIGHT_MASK])
                total = gather(0 * s[due], synapses[net, v.Wt], row, path, fired[team, item])
                s[due] = s[due] + path_settings[net, index, k.SCALE] * total
        if not last:
            continue

        meet(meeting, workers)
        for tile in range(rank, tiles, workers):
            place = places[tile]
            p = settings[net, place[k.LAYER]]
            _average(state[team], tile, items, shared[net, tile], p, sums[team, 0, tile])
            if plan[k.LEARNS] > 0:
                for index in range(place[k.FIRST_PATH], place[k.STOP_PATH]):
                    path = paths[index]
                    row = path[k.ROW] + (tile - place[k.FIRST]) * path[k.SIZE]
                    learn(
                        state[team], singles[team], tile, synapses[net], changes[net], credits[net],
                        row, path, path_settings[net, index], p, plan, newest, rates[net, trial],
                    )  # fmt: skip
        meet(meeting, workers)
        for tile in range(rank, tiles, workers):
            _settle(shared[net, tile], sums[team, 0], places[tile], plan[k.LEARNS])


vars(network_kernel)["compiling"] = "Compiling the network for this CPU: about 10 s, this once."
