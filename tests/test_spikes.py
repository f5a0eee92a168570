import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import kinase_nb as kn
from kinase_nb.equations.threefry import threefry, uniform
from tests import reference


@pytest.mark.parametrize(
    ("key", "counter", "words"),
    [
        ((0, 0), (0, 0), (0x6B200159, 0x99BA4EFE)),
        ((0xFFFFFFFF,) * 2, (0xFFFFFFFF,) * 2, (0x1CB996FC, 0xBB002BE7)),
        ((0x13198A2E, 0x03707344), (0x243F6A88, 0x85A308D3), (0xC4923A9C, 0x483DF7A0)),
    ],
)
def test_threefry_gives_random123s_known_answers(key, counter, words):
    assert_array_equal(np.ravel(threefry(*np.uint32([*key, *counter])[:, None])), words)


def test_draws_are_never_0_or_1():
    low, high = uniform(np.uint32([0, 2**32 - 1]))
    assert 0 < low == 1 - high


@given(seed=st.integers(0, 2**64 - 1), neurons=st.sampled_from([1, 3, 5, 33]))
def test_a_seed_fixes_every_spike(backend, seed, neurons):
    rates = (
        np.random.default_rng(seed).choice([0, 8, 40, 300, 1000], (3, neurons)).repeat(50, axis=0)
    )
    step, neuron = np.indices(rates.shape, np.uint32)
    key = np.uint32([[seed % 2**32], [seed // 2**32]])
    draws = uniform(threefry(*key, neuron, step)[0])
    poisson, regular = (
        kn.spike_trains(rates, generator=g, seed=seed, backend=backend)
        for g in ("poisson", "regular")
    )
    assert_array_equal(poisson, draws < rates / 1000)
    assert_array_equal(regular, reference.regular_spikes(draws, rates))


def test_poisson_trains_have_their_rate_and_are_independent(backend):
    spikes = kn.spike_trains(np.full(500, 50), 2000, backend=backend)
    assert spikes.mean() == pytest.approx(0.05, rel=0.02)  # 4.5 standard errors
    other_seed = kn.spike_trains(np.full(500, 50), 2000, seed=1, backend=backend)
    for shifted in (np.roll(spikes, 1, 0), np.roll(spikes, 1, 1), other_seed):
        assert abs(np.corrcoef(spikes.ravel(), shifted.ravel())[0, 1]) < 0.005


@pytest.mark.parametrize("rate", [1, 10, 100])
def test_regular_intervals_are_one_plus_a_poisson_count(backend, rate):
    spikes = kn.spike_trains(
        np.full(200, rate), 12_000 // rate, generator="regular", backend=backend
    )
    intervals = np.concatenate([np.diff(np.flatnonzero(train))[:5] for train in spikes.T])
    mean = 1000 / rate
    assert intervals.mean() == pytest.approx(1 + mean, abs=4 * np.sqrt(mean / len(intervals)))
    assert_allclose(intervals.var(), mean, rtol=0.2)


def test_more_time_and_more_neurons_leave_the_first_spikes_alone(backend):
    large = kn.spike_trains(np.full(40, 80), 100, backend=backend)
    assert_array_equal(kn.spike_trains(np.full(3, 80), 60, backend=backend), large[:60, :3])
    assert_array_equal(kn.spike_trains(80, 60, backend=backend), large[:60, 0])
