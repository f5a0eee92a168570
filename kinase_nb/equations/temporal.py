"""Wiki page *Temporal derivative*: a rate of change from two running averages."""

from kinase_nb.equations.value import Value


def integrate(x: Value, target: Value, tau: Value) -> Value:
    """Move x a share 1/tau of the way to its target. tau is in ms."""
    return x + (target - x) / tau


def fast_slow_step(
    fast: Value, slow: Value, driver: Value, fast_tau: Value, slow_tau: Value
) -> tuple[Value, Value]:
    """Both integrators follow the driver, each at its own pace."""
    return integrate(fast, driver, fast_tau), integrate(slow, driver, slow_tau)
