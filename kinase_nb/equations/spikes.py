"""The two spike generators. Each takes a fresh uniform ``draw`` every millisecond."""

import numpy as np

from kinase_nb.equations.value import Value

# The regular generator's product falls far below the range of float32 (to e^−100 at 10 Hz), so
# it is kept as q / SHIFT**shifts. Scaling by a power of two is exact on every back end, which a
# sum of logarithms would not be.
SHIFT = 2.0**32


def poisson_spike(draw: Value, probability: Value) -> Value:
    """Fire with the same probability in every millisecond, whatever came before."""
    return draw < probability


def regular_step(
    q: Value, shifts: Value, draw: Value, limit: Value, limit_shifts: Value
) -> tuple[Value, Value, Value]:
    """Multiply the draws together, and fire when the product falls to e^(−1000/rate).

    An interval is 1 ms plus a Poisson count with mean 1000/rate, so firing is nearly regular.
    Returns the spike and the new state.
    """
    q = q * draw
    small = q <= 1 / SHIFT
    q = np.where(small, q * SHIFT, q)
    shifts = np.where(small, shifts + 1, shifts)
    spike = (shifts > limit_shifts) | ((shifts == limit_shifts) & (q <= limit))
    return spike, np.where(spike, np.float32(1), q), np.where(spike, np.float32(0), shifts)


def spike_step(
    regular: Value, q: Value, shifts: Value, draw: Value, limit: Value, limit_shifts: Value
) -> tuple[Value, Value, Value]:
    """One step of either generator. The choice is the same for all neurons, so it may branch."""
    if regular:
        return regular_step(q, shifts, draw, limit, limit_shifts)
    return poisson_spike(draw, limit), q, shifts
