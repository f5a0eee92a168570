"""The spiking network as a scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from kinase_nb import checks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.backends.memory import require_memory
from kinase_nb.network.network import Network
from kinase_nb.patterns import Patterns
from kinase_nb.progress import Progress


class KinaseClassifier(ClassifierMixin, BaseEstimator):
    """Spiking neurons that learn the classes by the kinase rule. The features need no scaling.

    Parameters
    ----------
    hidden
        The size of each hidden layer.
    epochs
        Passes over the rows; by default 10, or enough for 3,000 trials.
    learning_rate
        At the start. It falls in a straight line over the training.
    network_params
        Further fields of ``NetworkParams``, such as {"feedback": False}.

    Attributes
    ----------
    network_, history_
        The trained ``Network``, and its scores in each epoch.
    """

    def __init__(
        self,
        hidden: int | Sequence[int] = (320,),
        *,
        epochs: int | None = None,
        learning_rate: float = 0.15,
        network_params: Mapping[str, Any] | None = None,
        random_state: Any = None,
        backend: BackendName = "auto",
        progress: Progress = True,
    ) -> None:
        self.hidden, self.epochs, self.learning_rate = hidden, epochs, learning_rate
        self.network_params, self.random_state = network_params, random_state
        self.backend, self.progress = backend, progress

    def fit(self, X: Any, y: Any) -> Self:
        """Train a new network."""
        rows, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        classes, index = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("y must hold at least two classes, but has only one class")
        require_memory(f"Targets for {len(classes):,} classes", 24 * len(y) * len(classes))
        task = Patterns(rows, index[:, None] == np.arange(len(classes)))
        changes = {"lrate": checks.number("learning_rate", self.learning_rate, 0, 100)}
        if self.epochs is not None:
            changes["lrate_decay"] = checks.whole("epochs", self.epochs) * len(task)
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        changes |= self.network_params or {}
        network = Network.for_patterns(
            task, self.hidden, int(seed), backend=self.backend, **changes
        )
        self.history_ = network.train(task, self.epochs, progress=self.progress)
        self.network_, self.classes_ = network, classes
        return self

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the output layer's activity. It is not calibrated."""
        check_is_fitted(self, "network_")
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        activity = self.network_.predict(rows, progress=self.progress)["Output"]
        activity = np.maximum(activity, 0) + 1e-9  # a silent layer favours no class
        return activity / activity.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Array:
        """The class whose neurons are most active at the end of the minus phase."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
