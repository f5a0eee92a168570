"""The classifier beside logistic regression."""

from functools import partial

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kinase_nb as kn
from benchmarks.timing import header, once, row, show

SEEDS = range(100, 110)  # the defaults were chosen on seeds below 20


def main():
    header("Table", "KinaseClassifier", "Range", "Fit", "Logistic regression")
    for name in ("iris", "wine", "digits"):
        x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        ours, theirs, seconds = [], [], []
        for seed in SEEDS:
            a, b, c, d = train_test_split(x, y, stratify=y, random_state=seed)
            spent, fitted = once(
                partial(kn.KinaseClassifier(random_state=seed, progress=False).fit, a, c)
            )
            peer = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)).fit(a, c)
            ours, theirs = [*ours, fitted.score(b, d)], [*theirs, peer.score(b, d)]
            seconds.append(spent)
        span = f"{min(ours):.3f}–{max(ours):.3f}"
        row(name, f"{np.mean(ours):.3f}", span, show(np.median(seconds)), f"{np.mean(theirs):.3f}")
