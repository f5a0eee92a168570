"""The Hebbian rules and rate networks, against plain NumPy loops and MiniSom."""

from functools import partial

import numpy as np
from sklearn.datasets import load_digits

import kinase_nb as kn
from benchmarks.timing import header, once, row, show, timed
from tests import plain_rules as plain

# (units, inputs, steps): as in the notebook; then with 100 times the weights, or far more.
LINEAR = (1, 2, 3000), (1, 200, 3000), (10, 20, 3000), (1, 6400, 3000)
COMPETING = (20, 25, 1350), (200, 250, 1350), (20, 2500, 1350)
SIZES = {
    plain.hebb: LINEAR,
    plain.oja: LINEAR,
    plain.sanger: ((2, 2, 3000), (2, 200, 3000), (20, 20, 3000), (3, 6400, 1000)),
    plain.bcm: ((1, 4, 30_000), (1, 400, 30_000), (10, 40, 30_000)),
    plain.cpca: COMPETING,
    plain.hard: COMPETING,
    plain.soft: COMPETING,
    plain.som: ((100, 2, 5000), (1000, 20, 5000), (100, 288, 5000), (10_000, 288, 50)),
}


def anew(loop, w, samples):
    loop(w.copy(), samples, 1e-3)


def in_blocks(ours, theirs):
    """A few calls of each in turn, so that both are warm and share any slow spell."""
    return np.median([(timed(ours, 9), timed(theirs, 1)) for _ in range(5)], axis=0)


def against_loops():
    header("Rule", "Units × inputs, steps: ours (ratio to a NumPy loop)")
    rng = np.random.default_rng(0)
    for loop, sizes in SIZES.items():
        cells = []
        for units, inputs, steps in sizes:
            x = rng.random((45 if sizes is COMPETING else min(steps, 1000), inputs)) / inputs**0.5
            w, samples = rng.random((units, inputs)) / inputs, x[np.arange(steps) % len(x)]
            rule = plain.estimators(kn.rules, units)[loop]
            rule.set_params(learning_rate=1e-3, n_steps=steps, random_state=0, progress=False)
            ours, theirs = in_blocks(partial(rule.fit, x), partial(anew, loop, w, samples))
            cells.append(f"{units:,} × {inputs:,}, {steps:,}: {show(ours)} ({theirs / ours:.1f}x)")
        row(loop.__name__, "; ".join(cells))
    for rule in ("backprop", "chl"):
        cells = []
        for sizes, rounds, epochs in (
            ((4, 4, 2), 20, 200),
            ((25, 30, 10), 3, 80),
            ((250, 300, 100), 3, 5),
        ):
            x, y = (rng.random((4 if sizes[0] == 4 else 38, n)) for n in (sizes[0], sizes[-1]))
            net = kn.RateNetwork(sizes, rule, learning_rate=0.01, rounds=rounds)
            ours, samples = (
                timed(partial(net.train, x, y, epochs)),
                [*zip(x, y, strict=True)] * epochs,
            )
            theirs, _ = once(
                partial(
                    plain.rate_network, net.weights, net.biases, samples, rule, 0.01, rounds=rounds
                )
            )
            cells.append(
                f"{'–'.join(map(str, sizes))}, {len(samples):,}: "
                f"{show(ours)} ({theirs / ours:.1f}x)"
            )
        row(rule, "; ".join(cells))


def against_minisom():
    from minisom import MiniSom

    x, steps = load_digits().data / 16, 5000
    header("20 × 20 map, digits, 5,000 steps", "Time", "Quantisation error", "Topographic error")

    def ours(seed, **how):
        som = kn.rules.SOM((20, 20), n_steps=steps, random_state=seed, **how)
        return once(lambda: som.fit(x))[0], som.quantization_error(x), som.topographic_error(x)

    def theirs(seed, **how):
        som = MiniSom(20, 20, 64, random_seed=seed, **how)
        som.random_weights_init(x)
        return (
            once(lambda: som.train_random(x, steps))[0],
            som.quantization_error(x),
            som.topographic_error(x),
        )

    ours(0)
    for label, run in {
        "ours, defaults": ours,
        "MiniSom, sigma 3": partial(theirs, sigma=3),
        "ours, sigma 5 to 0.2, rate to 0.3": partial(
            ours, sigma=5, final_sigma=0.2, final_learning_rate=0.3
        ),
        "MiniSom, defaults": theirs,
    }.items():
        seconds, quantisation, topographic = np.median([run(seed) for seed in range(5)], axis=0)
        row(label, show(seconds), f"{quantisation:.3f}", f"{topographic:.3f}")


def many_seeds():
    x = kn.tasks.lines().inputs["Input"].reshape(45, 25)
    header("4,096 seeds of the lines task", "Time")
    for name in sorted(set(kn.backends.available()) - {"numpy"}):
        rule = kn.rules.CPCA(20, winners=2, learning_rate=0.1, init=(0.25, 0.75), n_steps=1350)
        rule.set_params(backend=name, progress=False)
        row(name, show(timed(partial(kn.rules.fit_many, rule, x, seeds=range(4096)), 3)))


def main():
    for part in (many_seeds, against_loops, against_minisom):
        part()
        print()
