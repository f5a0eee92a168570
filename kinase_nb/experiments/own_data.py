"""The set-ups of the notebook on one's own data. Each loads pandas or scikit-learn when called."""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.models.spikes import spike_trains
from kinase_nb.params import MINUS_MS, TRIAL_MS
from kinase_nb.progress import Progress, meter, part
from kinase_nb.results import Result

if TYPE_CHECKING:
    import pandas as pd

    from kinase_nb.data.spikes import Spikes

EXAMPLE_UNITS = ("cue A", "cue B", "rise", "fall", "lead", "echo", "noise 1", "noise 2")
EXAMPLE_TABLES = ("iris", "wine", "digits")


def example_spikes(seconds: int = 120, seed: int = 0) -> "Spikes":
    """Eight made-up units, in trials of 200 ms. Each cue is on in a random third of the trials.

    "rise" fires at the end of trials with cue A, and "fall" stops at the end of trials with cue B.
    "echo" follows half of the spikes of "lead" after 5 ms. All else is independent.
    """
    from kinase_nb.data.spikes import Spikes

    trials = checks.whole("seconds", seconds, 1, 3600) * 1000 // TRIAL_MS
    checks.whole("seed", seed, 0, 2**62)
    cues = spike_trains([333, 333], trials, seed=2 * seed).astype(bool)
    on, late = (
        np.repeat(cues, TRIAL_MS, axis=0),
        np.arange(trials * TRIAL_MS) % TRIAL_MS >= MINUS_MS,
    )
    rates = np.full((len(on), len(EXAMPLE_UNITS) + 1), 8.0)
    rates[:, :2] = np.where(on, 50, 2)
    rates[:, 2] = np.where(on[:, 0] & late, 120, 8)
    rates[:, 3] = np.where(on[:, 1] & ~late, 60, 4)
    rates[:, 5], rates[:, -1] = 4, 500  # the last is a coin
    counts = spike_trains(rates, seed=2 * seed + 1)
    counts[5:, 5] += counts[:-5, 4] * counts[:-5, -1]
    spikes = Spikes.from_counts(counts[:, :-1], EXAMPLE_UNITS)
    spikes.source = "the example"
    return spikes


def compare_rules(spikes: Any, progress: Progress = True) -> "pd.DataFrame":
    """A row for each pair, with each rule's Δw at its defaults."""
    from kinase_nb.data.export import provenance
    from kinase_nb.recordings.plasticity import plasticity
    from kinase_nb.recordings.rules import RULES

    results = {}
    with meter(progress, "Four rules") as report:
        for n, rule in enumerate(RULES):
            results[rule] = plasticity(spikes, rule, progress=part(report, n, n + 1, len(RULES)))  # type: ignore[arg-type]
    table = results["kinase"].to_frame().drop(columns="dw")
    table = table.assign(**{rule: x.dw.to_numpy().ravel() for rule, x in results.items()})
    table.attrs = provenance({rule: x.settings for rule, x in results.items()})
    return table


class TableScores(Result):
    classes: list[Any]
    features: Annotated[int, "input columns"]
    trained_on: Annotated[int, "rows for training"]
    correct: Annotated[Array, "the share of them that is right, in each epoch"]
    confusion: Annotated[Array, "held-out rows, true class × answer"]
    accuracy: Annotated[float, "the network's, on the held-out rows"]
    logistic: Annotated[float, "logistic regression's, on standardised features"]


def _classed(table: Any, target: str) -> tuple[Array, Array, list[Any]]:
    from sklearn import datasets

    from kinase_nb.data.pattern_tables import column_names, read_patterns

    if table in EXAMPLE_TABLES:
        data = getattr(datasets, f"load_{table}")()
        return data.data, data.target, data.target_names.tolist()
    target = target or column_names(table)[-1]
    task = read_patterns(table, targets=[target], classes=[target])
    (inputs,), (wanted,) = task.inputs.values(), task.targets.values()
    wanted = wanted.reshape(len(task), -1)
    if ((wanted != 0) & (wanted != 1)).any() or (wanted.sum(axis=1) != 1).any():
        raise ValueError(f"{target!r} is a pattern, not a class; give the task to network_lab")
    if (rare := wanted.sum(axis=0)).min() < 2:
        raise ValueError(
            f"{target!r} has {len(rare):,} different values, and some occur only once. "
            "Is it the column of the classes?"
        )
    classes = task.labels.get(target, list(range(wanted.shape[1])))
    return inputs.reshape(len(task), -1), wanted.argmax(axis=1), classes


def classify_table(
    table: Any = "iris", target: str = "", seed: int = 0, progress: Progress = True
) -> TableScores:
    """Train on three quarters of a file, or of one of scikit-learn's tables; test on the rest.

    ``target`` is the column of the classes; by default the last.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import confusion_matrix
    from sklearn.model_selection import train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from kinase_nb.classifier import KinaseClassifier

    x, y, classes = _classed(table, target)
    held = max(len(classes), round(len(y) / 4))
    x, new_x, y, new_y = train_test_split(x, y, test_size=held, stratify=y, random_state=seed)
    network = KinaseClassifier(random_state=seed, progress=progress).fit(x, y)
    answers = network.set_params(progress=False).predict(new_x)
    logistic = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)).fit(x, y)
    confusion = confusion_matrix(new_y, answers, labels=range(len(classes)))
    scores = float(np.mean(answers == new_y)), float(logistic.score(new_x, new_y))
    return TableScores(
        classes, x.shape[1], len(y), network.history_["accuracy"].to_numpy(), confusion, *scores
    )
