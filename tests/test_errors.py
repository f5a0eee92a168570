"""Bad input is refused, with the argument, the value and the limit."""

import dataclasses
import re

import numpy as np
import pytest

import kinase_nb as kn
from kinase_nb.backends import memory

OK = np.zeros((200, 3))
GAP = np.where(np.arange(600).reshape(200, 3) == 14, np.nan, 0)
HUGE = np.broadcast_to(0.0, (10**6, 10**7))

BAD = [
    (
        lambda: kn.cascade(GAP),
        "calcium[4, 2] must be a number from -1000000000 to 1000000000, got nan",
    ),
    (lambda: kn.cascade([0, np.inf]), "calcium[1] must be at most 1000000000, got inf"),
    (
        lambda: kn.cascade(3.0),
        "calcium must have time as its first axis, with at least 1 step, got shape ()",
    ),
    (lambda: kn.cascade([]), "at least 1 step, got shape (0,)"),
    (lambda: kn.cascade([[1, 2], [3]]), "calcium must have rows of equal length"),
    (lambda: kn.cascade(["1"]), "calcium must hold real numbers, got ['1']"),
    (lambda: kn.cascade([1j]), "calcium must hold real numbers"),
    (lambda: kn.cascade(np.ma.masked_invalid(GAP)), "calcium must have no masked values"),
    (lambda: kn.cascade(OK, (2, 40, 40)), "params must be a kn.CascadeParams, got (2, 40, 40)"),
    (lambda: kn.cascade(OK, start="Rest"), "start must be one of 'rest', 'adapted', got 'Rest'"),
    (lambda: kn.cascade(OK, dtype=int), "dtype must be one of 'float32', 'float64', got 'int64'"),
    (
        lambda: kn.cascade(OK, backend="gpu"),
        "backend must be one of 'auto', 'numpy', 'numba', 'cupy', got 'gpu'",
    ),
    (lambda: kn.CascadeParams(cap_tau=0.5), "CascadeParams.cap_tau must be at least 1, got 0.5"),
    (
        lambda: kn.CreditParams().replace(casyn_tau=np.nan),
        "CreditParams.casyn_tau must be a number from 1",
    ),
    (lambda: kn.CreditParams.page(gain=-1), "CreditParams.gain must be at least 0, got -1"),
    (lambda: kn.CalciumParams(divisor=0), "CalciumParams.divisor must be at least 0.001, got 0"),
    (
        lambda: kn.RuleParams(credit=kn.CascadeParams()),
        "RuleParams.credit must be a kn.CreditParams",
    ),
    (lambda: kn.temporal_derivative(fast_tau=0), "fast_tau must be at least 1, got 0"),
    (lambda: kn.temporal_derivative(slow_tau="40"), "slow_tau must be one number, got '40'"),
    (lambda: kn.temporal_derivative(outcome=np.nan), "outcome must be a number"),
    (
        lambda: kn.temporal_derivative([1, 2], [1, 2, 3]),
        "outcome must broadcast with prediction, of shape (2,), got shape (3,)",
    ),
    (
        lambda: kn.credit(OK, OK[:50]),
        "post must have as many time steps (rows) as pre, 200, got shape (50, 3)",
    ),
    (
        lambda: kn.credit(OK[..., None], OK),
        "pre must have shape (time, neurons), got shape (200, 3, 1)",
    ),
    (lambda: kn.credit(OK, OK - 1), "post[0, 0] must be at least 0, got -1"),
    (lambda: kn.credit(GAP, OK), "pre[4, 2] must be a number"),
    (lambda: kn.binned_credit(OK, GAP), "post[4, 2] must be a number"),
    (
        lambda: kn.binned_credit(OK, OK, bin_ms=30),
        "bin_ms must divide the duration, 200 ms, got 30",
    ),
    (
        lambda: kn.binned_credit(OK, OK, weights=kn.axon_bin_weights(25)),
        "each of 20 bins, got shape (8,)",
    ),
    (
        lambda: kn.synapse(OK, OK[:, :2]),
        "post must have the shape of pre, (200, 3), got shape (200, 2)",
    ),
    (lambda: kn.weight_change(OK, OK, ge_raw=-1), "ge_raw must be at least 0, got -1"),
    (lambda: kn.calcium(OK, v_dend=-500), "v_dend must be at least -200, got -500"),
    (
        lambda: kn.calcium(OK, [1, 2, 3]),
        "ge_raw must be one number or match spikes, of shape (200, 3)",
    ),
    (lambda: kn.spike_trains([10, -5], 100), "rates[1] must be at least 0, got -5"),
    (lambda: kn.spike_trains(2000, 100), "rates must be at most 1000, got 2000"),
    (
        lambda: kn.spike_trains(20),
        "rates (as duration_ms is not given) must have time as its first axis",
    ),
    (lambda: kn.spike_trains(20, 0.5), "duration_ms must be a whole number, got 0.5"),
    (lambda: kn.spike_trains(20, 5, seed=-1), "seed must be at least 0, got -1"),
    (lambda: kn.rate_sweep([10, -10]), "rates[1] must be at least 0, got -10"),
    (lambda: kn.rate_sweep([0]), "rates must be a list with at least one rate above 0"),
    (lambda: kn.rate_sweep(trials=0), "trials must be at least 1, got 0"),
    (lambda: kn.rate_sweep([10], trials=5), "len(rates)**4 * trials must be at least 21, got 5"),
    (lambda: kn.rate_sweep(trials=10**6), "must be at most 4294967296, got 20736000000"),
    (lambda: kn.rate_sweep(bin_ms=7), "bin_ms must divide the duration, 200 ms, got 7"),
    (lambda: kn.experiments.spiking_trial(post_plus=-1), "post_plus must be at least 0, got -1"),
]


@pytest.mark.parametrize(("call", "message"), BAD, ids=[message[:40] for _, message in BAD])
def test_the_message_names_the_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=re.escape(message)):
        call()


def test_nan_is_refused_on_every_back_end(backend):
    with pytest.raises(ValueError, match="got nan"):
        kn.cascade(GAP, backend=backend)


@pytest.mark.parametrize(
    "call",
    [
        lambda: kn.cascade(HUGE),
        lambda: kn.calcium(HUGE, HUGE, HUGE),
        lambda: kn.credit(HUGE, HUGE),
        lambda: kn.binned_credit(HUGE, HUGE),
        lambda: kn.synapse(HUGE, HUGE),
        lambda: kn.weight_change(HUGE, HUGE),
        lambda: kn.spike_trains(HUGE),
        lambda: kn.temporal_derivative(HUGE),
        lambda: kn.impulse_bin_weights(1, 2**31 - 1),
    ],
)
def test_a_job_too_large_is_refused_before_its_input_is_read(call, monkeypatch, tmp_path):
    (tmp_path / "limit").write_text("4000000000\n")
    monkeypatch.setattr(memory, "_LIMIT_FILES", [tmp_path / "limit"])
    with pytest.raises(MemoryError, match=r"needs [\d,.]+ GB, but [0-3]\.\d\d GB is free"):
        call()


def test_parameters_are_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        kn.CascadeParams().cap_tau = 0
