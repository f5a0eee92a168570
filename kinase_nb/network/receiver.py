"""Part of the kernel: the receiving neuron's half of the rule. When to learn, and how much."""

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.backends.teams import Tiles
from kinase_nb.equations.credit import coactivity
from kinase_nb.equations.eligibility import eligibility_factor
from kinase_nb.equations.kinase import cascade_step, kinase_error
from kinase_nb.equations.stability import activity_factor, difference_factor
from kinase_nb.equations.temporal import integrate
from kinase_nb.equations.value import Value
from kinase_nb.network import columns as k
from kinase_nb.network import variables as v

_TYPICAL_CASYN = 0.4  # of a neuron that fires at 50 Hz


def weigh_error(s: Tiles, p: Array, most_active: Value) -> None:
    """RLRate and Lrn. ``most_active`` is the layer's largest CaD."""
    activity = activity_factor(s[v.CaD], most_active + 0 * s[v.CaD])
    difference = difference_factor(s[v.CaP], s[v.CaD])
    s[v.RLRate] = 1.0
    if p[k.RLRATE] == k.PRODUCT:
        s[v.RLRate] = activity * difference
    if p[k.RLRATE] == k.SUM:
        s[v.RLRate] = activity + difference
    error = s[v.CaDiff]
    if p[k.SPIKE_ERROR] > 0:
        error = kinase_error(s[v.CaP], s[v.CaD])
    s[v.Lrn] = error * s[v.RLRate] * eligibility_factor(s[v.ETrace], p[k.ELIGIBILITY])


def watch_for_peak(s: Tiles, p: Array, now: Value) -> None:
    """Axon's detector: after enough rises in a row, wait a set time. ``now`` is the trial's ms."""
    s[v.GaM], s[v.GaP], s[v.GaD] = cascade_step(
        s[v.GaM], s[v.GaP], s[v.GaD], s[v.Ge] + s[v.Gi], 5.0, 40.0, 40.0
    )
    signal = integrate(s[v.TimeDiff], np.abs(s[v.GaP] - s[v.GaD]), 4.0)
    rises, peak = s[v.PeakUps], s[v.PeakAt]
    searching, higher = rises < p[k.PEAK_RISES], signal > s[v.TimePeak]
    due = (rises >= p[k.PEAK_RISES]) & (peak + p[k.PEAK_LOCK] == now)
    s[v.TimeDiff] = signal
    s[v.TimePeak] = np.where(searching, signal, np.where(due, 0.0, s[v.TimePeak]))
    s[v.PeakUps] = np.where(searching, np.where(higher, rises + 1, 0.0), np.where(due, 0.0, rises))
    s[v.PeakAt] = np.where(searching & higher, now, peak)
    moment = np.maximum(peak + p[k.PEAK_DELAY], 1.0)
    moment = np.where(s[v.CaD] >= p[k.CA_THRESHOLD], moment, v.NEVER)
    s[v.LearnNow] = np.where(due, moment, s[v.LearnNow])


def _snap_row(plan: Array, cycle: Value) -> Value:
    return plan[k.SNAP_ROW] + (cycle + 10 * plan[k.SNAPS]) // 10 % plan[k.SNAPS]


def snapshot(s: Tiles, plan: Array, cycle: Value, now: Value) -> None:
    """Keep Lrn one cycle after the moment of learning. As in Axon, old snapshots stay."""
    row = _snap_row(plan, cycle - 1)
    s[row] = np.where(s[v.LearnNow] == now - 1, s[v.Lrn], s[row])


def count_from_new_trial(s: Tiles, length: Value) -> None:
    """The detector's times count from the trial's start, so that float32 holds them exactly."""
    s[v.PeakAt] = np.maximum(s[v.PeakAt] - length, -1e6)
    s[v.LearnNow] = np.maximum(s[v.LearnNow] - length, v.NEVER)


def decide(s: Tiles, p: Array, plan: Array, kind: Value, cycle: Value) -> Value:
    """At a trial's last cycle, set Learns and LrnUsed. Returns the moment of learning, in ms."""
    length = plan[k.LENGTH]
    moment = 0 * s[v.Lrn] + np.float32(length - 1)
    learns, factor = s[v.CaD] > p[k.CA_THRESHOLD], s[v.Lrn]
    if kind == k.TARGET:
        learns, factor = moment > 0, s[v.RLRate]
    if p[k.PEAK_TIMED] > 0:
        moment = s[v.LearnNow]
        learns = (moment >= 0) & (moment <= np.float32(length))
        for start in range(0, length + 1, 10):
            snap = s[_snap_row(plan, cycle + 1 - length + start)]
            factor = np.where(moment >= np.float32(start), snap, factor)
    s[v.Learns], s[v.LrnUsed] = np.float32(learns), np.where(learns, factor, 0.0)
    return moment


def value_bins(
    s: Tiles,
    p: Array,
    plan: Array,
    kind: Value,
    newest: Value,
    moment: Value,
    target_weights: Array,
) -> None:
    """Credit is linear in the sender's bins: work out what each of them is worth to this neuron."""
    span, width = np.int64(p[k.SPAN]), np.float32(plan[k.BIN])
    last = np.float32(plan[k.LENGTH] - 1)
    cam, cap, cad, mean = 0 * moment, 0 * moment, 0 * moment, 0 * moment
    for back in range(span):
        end = last - width * np.float32(back)  # of this bin, in the trial's ms
        own = s[plan[k.BIN_ROW] + ((newest - back) & plan[k.BIN_MASK])]
        inside = (moment > end) & (moment - p[k.WINDOW] <= end)
        share = np.float32(inside) * (width / p[k.WINDOW])
        mean = mean + share * own
        weight = p[k.SYN_GAIN] * share
        if p[k.CREDIT] == k.EXACT:
            # The cascade is linear, so its response to an impulse, read backwards, weighs the past.
            impulse = coactivity(np.float32(np.minimum(moment, last) == end), 1.0, p[k.SYN_GAIN])
            cam, cap, cad = cascade_step(
                cam, cap, cad, impulse, p[k.SYN_CAM_TAU], p[k.SYN_CAP_TAU], p[k.SYN_CAD_TAU]
            )
            weight = kinase_error(cap, cad) if kind == k.TARGET else cad
        elif kind == k.TARGET:
            weight = 0 * moment + target_weights[back]
        s[plan[k.WORTH_ROW] + back] = weight if p[k.CREDIT] >= k.RATES else weight * own
    if p[k.CREDIT] >= k.RATES:  # the alternatives, which are blind to the timing of spikes
        if p[k.CREDIT] == k.SENDER:
            mean = 0 * mean + _TYPICAL_CASYN
        for back in range(span):
            s[plan[k.WORTH_ROW] + back] = s[plan[k.WORTH_ROW] + back] * mean
