"""The four rules that run on recordings: their parameters, and when they learn."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array, to_host
from kinase_nb.data.clock import MAX_MS
from kinase_nb.params import RULE_TITLES, HebbParams, RuleParams, STDPParams

RuleName: TypeAlias = Literal["kinase", "stdp", "hebb", "bcm"]
RULES = tuple(RULE_TITLES)
_PARAMS = {"kinase": RuleParams, "stdp": STDPParams, "hebb": HebbParams, "bcm": HebbParams}

# After this many time constants, what a spike left in a cascade is below float64's rounding.
_HORIZON_TAUS = 50
MAX_TAU_MS = 100_000


def rule_named(rule: Any) -> str:
    return checks.choice("rule", rule.lower() if isinstance(rule, str) else rule, RULES)


def params_for(rule: str, params: Any) -> Any:
    """The parameters given, which must be of the rule's own class, or its defaults."""
    kind: Any = _PARAMS[rule]
    return kind() if params is None else checks.instance(f"params for {rule!r}", params, kind)


def horizon(params: Any) -> int:
    """The ms after which a spike has left nothing behind."""
    taus: tuple[float, ...]
    if isinstance(params, RuleParams):
        credit = params.credit
        taus = (*params.cascade.taus, *credit.taus, credit.casyn_tau, params.calcium.vgcc_tau)
    elif isinstance(params, STDPParams):
        taus = params.tau_plus, params.tau_minus
    else:
        taus = (params.rate_tau,)
    longest = checks.number("For a recording, the longest time constant", max(taus), 1, MAX_TAU_MS)
    return math.ceil(_HORIZON_TAUS * longest)


@dataclass(frozen=True)
class Moments:
    """When the kinase rule learns. A moment m sees the steps before m, so the spikes before it."""

    window: int
    last: int  # the latest that one can be
    given: Array | None = None  # in order; if None, every multiple of ``window``

    @classmethod
    def of(cls, moments_ms: Any, window_ms: int, duration_ms: float) -> "Moments":
        window = checks.whole("window_ms", window_ms, 1, MAX_MS)
        if moments_ms is None:
            if 0 <= duration_ms < window:
                raise ValueError(
                    f"The recording lasts {duration_ms:g} ms, less than one window of {window} ms, "
                    "so nothing would learn. Is its time unit right? If so, give moments_ms."
                )
            return cls(window, math.floor(duration_ms))
        if hasattr(moments_ms, "dimensionality") or hasattr(moments_ms, "dim"):
            raise TypeError("moments_ms must be plain numbers in ms, with no unit of their own")
        times = to_host(checks.array("moments_ms", moments_ms))
        if times.ndim > 1 or not times.size:
            raise ValueError(f"moments_ms must be a list of times, got shape {times.shape}")
        times = checks.within("moments_ms", times.astype(np.float64).ravel(), -MAX_MS, MAX_MS)
        # The nanosecond is for times that were multiplied up from seconds.
        given = np.sort(np.floor(times + 1e-6).astype(np.int64))
        return cls(window, int(given[-1]), given)

    def between(self, start: int, stop: int) -> Array:
        """Those that end one of the steps from ``start`` up to ``stop``."""
        if self.given is not None:
            return self.given[slice(*np.searchsorted(self.given, [start, stop], side="right"))]
        return self.window * np.arange(
            start // self.window + 1, min(stop, self.last) // self.window + 1
        )
