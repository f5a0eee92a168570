"""The classifier beside logistic regression; protocols; and the readers of tables and weights."""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kinase_nb as kn
from benchmarks.timing import header, once, row, show, timed

SEEDS = range(100, 110)  # the defaults were chosen on seeds below 20


def classifier():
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


def others():
    header("Work", "Time", "Baseline")
    for name, runs in (("jang", 40), ("jang", 400), ("pairing_by_frequency", 40)):
        spent = timed(partial(kn.protocols.predict, name, runs=runs, progress=False))
        row(f"predict({name!r}), {runs} runs of four rules", show(spent), "")
    with tempfile.TemporaryDirectory() as folder:
        table, weights = Path(folder) / "table.csv", Path(folder) / "net.wts"
        pixels = np.random.default_rng(0).integers(0, 256, (20_000, 784))
        pd.DataFrame(pixels).add_prefix("pixel").assign(digit=pixels[:, 0] % 10).to_csv(
            table, index=False
        )
        spent = timed(partial(kn.read_patterns, table, targets="digit", classes=["digit"]), 3)
        row(
            "read_patterns, 20,000 × 785",
            show(spent),
            f"read_csv {show(timed(partial(pd.read_csv, table), 3))}",
        )
        net = kn.Network([kn.Layer("A", 1000, "input"), kn.Layer("B", 1000)], [kn.Path("A", "B")])
        row(
            "save_weights, a million synapses",
            show(timed(partial(net.save_weights, weights), 1)),
            "",
        )
        plain = timed(lambda: json.loads(weights.read_bytes()), 3)
        row(
            "load_weights",
            show(timed(partial(net.load_weights, weights), 3)),
            f"json.loads {show(plain)}",
        )


def main():
    classifier()
    print()
    others()
