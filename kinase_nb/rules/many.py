"""Train one rule from many seeds and with many parameter values, in one call."""

from collections.abc import Sequence
from itertools import product
from typing import Annotated, Any

from sklearn.base import clone

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.online import draws
from kinase_nb.results import Result
from kinase_nb.rules.base import Rule
from kinase_nb.rules.weights import weights_of

# The others change the shape of the work.
VARIABLE = (
    "learning_rate",
    "final_learning_rate",
    "winners",
    "beta",
    "fairness",
    "threshold_tau",
    "sigma",
    "final_sigma",
)


class Runs(Result):
    components: Annotated[Array, "(each varied parameter, seed, unit, input)"]
    history: Annotated[Array, "the same, with an axis of recorded frames before the units"]
    history_steps: Annotated[Array, "the steps done at each frame"]


def fit_many(
    rule: Rule, X: Any, y: Any = None, *, seeds: Sequence[int] = (0,), **varied: Sequence[float]
) -> Runs:
    """Every combination of the values in ``varied``, from every seed. ``rule`` is not changed.

    Each run equals ``fit`` with that seed as ``random_state``.
    """
    if not isinstance(rule, Rule):
        raise TypeError(f"rule must be one of the estimators in kn.rules, got {rule!r}")
    own = [name for name in VARIABLE if name in rule.get_params()]
    grid = {
        checks.choice("A parameter to vary", name, own): checks.series(name, x).tolist()
        for name, x in varied.items()
    }
    keys = draws.seed_array("seeds", seeds)
    variants = [
        clone(rule).set_params(**dict(zip(grid, values, strict=True)))
        for values in product(*grid.values())
    ]
    first = variants[0]
    x = first._checked(X, reset=True)
    given, frame = first._given(y, len(x), first=True), first._frame_for(x)
    for variant in variants:
        variant._frame = frame
    trained = first._train(x, given, (variants, keys, range(first._horizon(len(x))), first.shuffle))
    runs = *map(len, grid.values()), len(keys)
    weights = (weights_of(state, first._weight_frame) for state in trained[:2])
    components, history = (w.reshape(*runs, *w.shape[1:]) for w in weights)
    return Runs(components, history, trained.steps)
