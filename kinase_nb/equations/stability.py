"""Wiki page *Kinase algorithm*, "Stabilization and rescaling mechanisms", in Axon's form."""

import numpy as np

from kinase_nb.equations.membrane import clip
from kinase_nb.equations.value import Value

SWT_LOW, SWT_HIGH = 0.2, 0.8
TARGET_LOW, TARGET_HIGH = 0.5, 2.0


def contrast(lwt: Value, exponent: Value) -> Value:
    """Wt/SWt, from 0 to 2: an S-shaped function of the linear weight. 1 makes it straight."""
    strong, weak = lwt, 1 - lwt
    for _ in range(exponent - 1):  # a whole power, which a compiler can do without a logarithm
        strong, weak = strong * lwt, weak * (1 - lwt)
    return 2 * strong / (strong + weak)


def linear_weight(ratio: Value, exponent: Value) -> Value:
    """The LWt at which Wt/SWt has this value."""
    ratio = clip(ratio, 0.0, 2.0)
    strong, weak = ratio ** (1 / exponent), (2 - ratio) ** (1 / exponent)
    return strong / (strong + weak)


def soft_bound(up: Value, down: Value, lwt: Value) -> Value:
    """Increases shrink as LWt nears 1, and decreases (which are negative) as it nears 0."""
    return up * (1 - lwt) + down * lwt


def zero_sum(dwt: Value, total: Value, count: Value, share: Value) -> Value:
    """Take a share of the mean of a receiver's ``count`` non-zero changes from each of them."""
    return np.where((dwt != 0) & (count > 1), dwt - share * total / np.maximum(count, 1.0), dwt)


def activity_factor(cad: Value, layer_max: Value) -> Value:
    """RLRate's first term: largest for neurons that are half as active as the most active."""
    share = np.minimum(cad / np.maximum(layer_max, 1e-30), 1.0)
    return np.where(layer_max > 0, np.maximum(4 * share * (1 - share), 0.05), 1.0)


def difference_factor(cap: Value, cad: Value) -> Value:
    """RLRate's second term: the relative size of the error, or almost 0 if that may be noise."""
    larger, difference = np.maximum(cap, cad), np.abs(cap - cad)
    matters = (larger > 0.1) & (difference >= 0.02)
    return np.where(matters, difference / np.maximum(larger, 0.1), 0.001)


def target_step(target: Value, change: Value, mean_change: Value) -> Value:
    """TrgAvg: neurons trade shares of the layer's activity, as their errors ask."""
    return clip(target + change - mean_change, TARGET_LOW, TARGET_HIGH)


def structural_change(dswt: Value, swt: Value) -> Value:
    """The summed weight changes, softly bounded by the limits of SWt."""
    return dswt * np.where(dswt >= 0, SWT_HIGH - swt, swt - SWT_LOW)


def synaptic_scaling(lwt: Value, swt: Value, excess: Value, rate: Value) -> Value:
    """All weights into a neuron fall if it is more active than its target, and otherwise rise."""
    push = -rate * excess
    return lwt + swt * soft_bound(np.maximum(push, 0.0), np.minimum(push, 0.0), lwt)
