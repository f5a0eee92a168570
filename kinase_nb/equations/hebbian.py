"""Wiki page *Hebbian learning*. Each rule gives one synapse's change, before the learning rate.

x is the sender's activity, y the receiver's and w the weight.
"""

import numpy as np

from kinase_nb.equations.temporal import integrate
from kinase_nb.equations.value import Value


def hebb(x: Value, y: Value) -> Value:
    """Grow when both are active."""
    return x * y


def oja(x: Value, y: Value, w: Value) -> Value:
    """Hebb, less a decay that holds the weight vector's length at 1."""
    return y * (x - y * w)


def cpca(x: Value, y: Value, w: Value) -> Value:
    """While the receiver is active, move the weight toward the input."""
    return y * (x - w)


def bcm(x: Value, y: Value, theta: Value) -> Value:
    """Grow if the receiver is above its threshold, and shrink if it is below."""
    return x * y * (y - theta)


def threshold_step(theta: Value, y: Value, tau: Value) -> Value:
    """BCM's threshold floats on the receiver's mean square activity. tau is in samples."""
    return integrate(theta, y * y, tau)


def neighbourhood(rows_away: Value, columns_away: Value, width: Value) -> Value:
    """A map unit's activity, by its distance on the grid from the winner."""
    return np.exp(-(rows_away * rows_away + columns_away * columns_away) / (2 * width * width))


def generec(x_minus: Value, y_minus: Value, y_plus: Value) -> Value:
    """The receiver's change between the phases is its error."""
    return x_minus * (y_plus - y_minus)


def midpoint(x_minus: Value, x_plus: Value, y_minus: Value, y_plus: Value) -> Value:
    """GeneRec, with the sender's mean over both phases."""
    return generec((x_minus + x_plus) / 2, y_minus, y_plus)


def chl(x_minus: Value, x_plus: Value, y_minus: Value, y_plus: Value) -> Value:
    """Contrastive Hebbian learning: Hebb on the outcome, and its opposite on the prediction."""
    return hebb(x_plus, y_plus) - hebb(x_minus, y_minus)
