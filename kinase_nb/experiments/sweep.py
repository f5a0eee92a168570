"""The wiki's rate sweep: simulate many trials of one synapse, and fit bin weights to them.

The protocol is one long chain of trials whose state carries over. To run in parallel, the chain
is cut into runs, a lane for each. A run first replays the three trials before it, from rest,
which brings its calcium to within a millionth of the chain's. Where the cuts fall depends
only on the size of the sweep, so a seed gives the same spikes everywhere.
"""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from kinase_nb import checks
from kinase_nb.arrays import Array, to_host
from kinase_nb.backends import BackendName, Job, choose
from kinase_nb.equations import cascade_step, casyn_step, coactivity
from kinase_nb.equations.spikes import spike_step
from kinase_nb.equations.threefry import threefry, uniform
from kinase_nb.equations.value import Value
from kinase_nb.experiments.regression import RateSweep, fit
from kinase_nb.models.binned import count_bins
from kinase_nb.models.spikes import GENERATORS, Generator, firing_limits, seed_key
from kinase_nb.params import MINUS_MS, TRIAL_MS, CreditParams
from kinase_nb.progress import Progress, pieces

MAX_TRIALS = 2**32  # a trial's number is one 32-bit word of the random numbers' counter
_REPLAYED = 3  # trials before each run
_LONGEST_RUN = 128  # trials
_ENOUGH_LANES = 4096  # below this, shorter runs are worth their extra replays
_SAMPLE = 1000  # trials kept for plotting, at most
_OPERATIONS = 190  # in one step


def sweep_kernel(
    lane: Value,
    runs: Array,
    limits: Array,
    rest: Array,
    row: Array,
    moments: Array,
    params: Array,
    key: Array,
    regular: Value,
    length: Value,
    bin_ms: Value,
) -> None:
    """Simulate a run of trials, and add up the products of all pairs of its variables.

    runs: the first trial replayed, and the number of trials that count.
    limits: [limit or its shifts, replayed trial or the run's own, neuron and phase].
    rest: zeros, of the simulation's dtype.
    row: scratch; ends as the last trial's bin products, CaP, CaD and 1.
    """
    spike_gain, casyn_tau, gain = params[0], params[1], params[2]
    cam_tau, cap_tau, cad_tau = params[3], params[4], params[5]
    key0, key1 = key[0], key[1]
    trial, counted = runs[0, lane], runs[1, lane]
    shifts_s = 0 * limits[0, 0, 0, lane]
    shifts_r, q_s, q_r = shifts_s, shifts_s + 1, shifts_s + 1
    zero = rest[lane]
    sender, receiver, cam, cap, cad = zero, zero, zero, zero, zero
    bins = row.shape[0] - 3

    for n in range(_REPLAYED + length):
        slot, step = min(n, _REPLAYED), trial & 0
        for k in range(bins):
            sender_sum, receiver_sum = zero, zero
            for t in range(k * bin_ms, (k + 1) * bin_ms):
                s = 0 if t < MINUS_MS else 1
                r = s + 2
                word_s, word_r = threefry(key0, key1, trial, step)
                limit, shifts = limits[0, slot, s, lane], limits[1, slot, s, lane]
                spike, q_s, shifts_s = spike_step(
                    regular, q_s, shifts_s, uniform(word_s), limit, shifts
                )
                sender = casyn_step(sender, spike, spike_gain, casyn_tau)
                limit, shifts = limits[0, slot, r, lane], limits[1, slot, r, lane]
                spike, q_r, shifts_r = spike_step(
                    regular, q_r, shifts_r, uniform(word_r), limit, shifts
                )
                receiver = casyn_step(receiver, spike, spike_gain, casyn_tau)
                product = coactivity(sender, receiver, gain)
                cam, cap, cad = cascade_step(cam, cap, cad, product, cam_tau, cap_tau, cad_tau)
                sender_sum, receiver_sum = sender_sum + sender, receiver_sum + receiver
                step = step + np.uint32(1)
            row[k, lane] = np.float64(sender_sum * receiver_sum) / (bin_ms * bin_ms)
        row[bins, lane], row[bins + 1, lane], row[bins + 2, lane] = cap, cad, 1.0
        trial = trial + np.uint32(1)

        if n >= _REPLAYED:
            pair = 0
            for i in range(bins + 3):
                left = row[i, lane] * (counted > n - _REPLAYED)
                for j in range(i + 1):
                    moments[pair, lane] = moments[pair, lane] + left * row[j, lane]
                    pair = pair + 1


def _plan(lanes: Array, limits: Array, trials: int, length: int) -> tuple[Array, Array]:
    """The kernel's ``runs`` and ``limits`` for these lanes."""
    levels = limits.shape[1]
    combination, run = np.divmod(lanes, -(-trials // length))
    first = combination * trials + run * length
    # The very first run replays the last trials of the sweep.
    replayed = (first + np.arange(-_REPLAYED, 1)[:, None]) // trials % levels**4
    level = np.stack(np.unravel_index(replayed, (levels,) * 4), axis=1)
    runs = np.array([(first - _REPLAYED) % MAX_TRIALS, np.minimum(length, trials - run * length)])
    return runs.astype(np.uint32), limits[:, level]


def rate_sweep(
    rates: ArrayLike = range(10, 121, 10),
    trials: int = 100,
    bin_ms: int = 10,
    seed: int = 0,
    *,
    generator: Generator = "regular",
    params: CreditParams = CreditParams(),
    backend: BackendName = "auto",
    dtype: DTypeLike = np.float32,
    progress: Progress = True,
) -> RateSweep:
    """How well do binned products predict a synapse's CaP and CaD? A least-squares fit.

    Parameters
    ----------
    rates
        In Hz. Sender and receiver take each of them in each phase: len(rates)⁴ combinations.
    trials
        For each combination. A trial is 150 ms at the minus rates and 50 ms at the plus rates.
    bin_ms
        Any divisor of 200. Axon uses 10; the page's figures were made with 25.
    generator
        "regular" is what Axon used; "poisson" is what the page describes.
    dtype
        Of the simulation. The fit is always in float64.
    """
    levels = to_host(checks.rates("rates", rates))
    if levels.ndim != 1 or not levels.any():
        raise ValueError(f"rates must be a list with at least one rate above 0, got {levels!r}")
    trials, bins = checks.whole("trials", trials), count_bins(TRIAL_MS, bin_ms)
    total = checks.whole("len(rates)**4 * trials", len(levels) ** 4 * trials, bins + 1, MAX_TRIALS)
    regular = checks.choice("generator", generator, GENERATORS) == "regular"
    p, key = checks.instance("params", params, CreditParams), seed_key(seed)
    dtype = checks.precision(dtype)

    runs_each = -(-trials // min(max(total // _ENOUGH_LANES, 1), _LONGEST_RUN))
    length = -(-trials // runs_each)
    lanes, steps = len(levels) ** 4 * -(-trials // length), (length + _REPLAYED) * TRIAL_MS
    lower = np.tril_indices(bins + 3)
    what = f"{total:,} trials"
    engine = choose(backend, Job(what, sweep_kernel, dtype, steps, lanes, _OPERATIONS, nbytes=0))
    by_time = max(engine.piece_operations / (steps * _OPERATIONS), _ENOUGH_LANES)
    size = int(min(by_time, engine.piece_bytes / (8 * len(lower[0]) + 1000)))

    limits, key = firing_limits(levels, generator), engine.asarray(key)
    settings = engine.asarray((p.spike_gain, p.casyn_tau, p.gain, *p.taus), dtype)
    sums, sample, every = np.zeros(len(lower[0])), [], -(-lanes // _SAMPLE)
    for piece in pieces(lanes, size, progress, what):
        count = piece.stop - piece.start
        plan = _plan(np.arange(piece.start, piece.stop), limits, trials, length)
        row, moments = engine.xp.zeros((bins + 3, count)), engine.xp.zeros((len(sums), count))
        arrays = (
            *map(engine.asarray, plan),
            engine.xp.zeros(count, dtype),
            row,
            moments,
            settings,
            key,
        )
        engine.run(sweep_kernel, count, *arrays, regular, np.int64(length), np.int64(bin_ms))
        sums += to_host(moments.sum(axis=1))
        if (kept := row[:, -piece.start % every :: every]).size:
            sample.append(to_host(kept.copy()))

    gram = np.zeros((bins + 3, bins + 3))
    gram[lower] = gram.T[lower] = sums
    return fit(gram, np.concatenate(sample, axis=1).T, int(bin_ms), generator)
