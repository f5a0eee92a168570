"""Protocols from the literature. Each argument can be a column of ``predict``'s table."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal

from kinase_nb import checks
from kinase_nb.jang_data import HALF_MS, JANG_DATA
from kinase_nb.params import MINUS_MS, PLUS_MS
from kinase_nb.protocols.protocol import Protocol, learn, pairings, phase, rest


def jang(first_hz: float = 25, second_hz: float = 50, windows: int = 10, sets: int = 5) -> Protocol:
    """Jang, Flores, Zito and O'Reilly (2026): 100 ms at each rate, 400 ms apart, in sets."""
    window = phase(HALF_MS, first_hz) + phase(HALF_MS, second_hz) + learn()
    one_set = window.repeat(checks.whole("windows", windows), 2 * HALF_MS + 400)
    return one_set.repeat(checks.whole("sets", sets), one_set.duration_ms + 15_000)


def two_phases(
    second_hz: float = 80,
    first_hz: float = 40,
    first_ms: float = MINUS_MS,
    second_ms: float = PLUS_MS,
    wait_ms: float = 0,
    repeats: int = 30,
    firing: Literal["regular", "poisson"] = "regular",
) -> Protocol:
    """A trial of the kinase rule: one rate, another, a wait and then learning; 1 s apart."""
    rates = phase(first_ms, first_hz, firing=firing) + phase(second_ms, second_hz, firing=firing)
    trial = rates + rest(wait_ms) + learn()
    return trial.repeat(checks.whole("repeats", repeats), trial.duration_ms + 1000)


def pairing_by_interval(lag_ms: float = 10, pairs: int = 60, frequency_hz: float = 1) -> Protocol:
    """Single pairs, far apart, which trace a timing window."""
    return pairings(lag_ms, checks.whole("pairs", pairs), frequency_hz)


def pairing_by_frequency(
    frequency_hz: float = 20, lag_ms: float = 10, pairs: int = 5, bursts: int = 15
) -> Protocol:
    """Bursts of pairs, 10 s apart or more, after Sjöström, Turrigiano and Nelson (2001)."""
    burst = pairings(lag_ms, checks.whole("pairs", pairs), frequency_hz)
    return burst.repeat(
        checks.whole("bursts", bursts), max(10_000, 1000 * pairs / frequency_hz, burst.duration_ms)
    )


def theta_bursts(
    interval_ms: float = 200, pulses: int = 4, bursts: int = 10, trains: int = 3, lag_ms: float = 5
) -> Protocol:
    """Bursts at 100 Hz, in trains 10 s apart. The receiver follows each pulse by ``lag_ms``."""
    burst = pairings(lag_ms, checks.whole("pulses", pulses), 100)
    interval = checks.number("interval_ms", interval_ms, burst.duration_ms)
    train = burst.repeat(checks.whole("bursts", bursts), interval)
    return train.repeat(checks.whole("trains", trains), train.duration_ms + 10_000)


# What ``predict`` runs if it is given no table. A change of 0.42 is +42 %.
CONDITIONS: Mapping[str, Mapping[str, Any]] = MappingProxyType(
    {
        "jang": {
            "first_hz": JANG_DATA.first_hz,
            "second_hz": JANG_DATA.second_hz,
            "change": (JANG_DATA.epsp - 1).round(2),
            "error": JANG_DATA.sem,
        },
        "two_phases": {"second_hz": (0, 20, 40, 60, 80)},
        "pairing_by_interval": {"lag_ms": (-100, -60, -40, -20, -10, -3, 3, 10, 20, 40, 60, 100)},
        "pairing_by_frequency": {
            "frequency_hz": (1, 10, 20, 40, 50) * 2,
            "lag_ms": (10,) * 5 + (-10,) * 5,
        },
        "theta_bursts": {"interval_ms": (50, 100, 150, 200, 300, 500, 1000, 2000)},
    }
)
READY = {
    x.__name__: x
    for x in (jang, two_phases, pairing_by_interval, pairing_by_frequency, theta_bursts)
}
