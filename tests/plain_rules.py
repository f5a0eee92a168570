"""The online rules as plain NumPy loops, sharing no code with the package.

The tests compare results with them, and the benchmarks times. Each changes ``w`` in place.
"""

import numpy as np


def hebb(w, samples, rate):
    for x in samples:
        w += (rate * (w @ x))[:, None] * x


def oja(w, samples, rate):
    for x in samples:
        y = w @ x
        w += (rate * y)[:, None] * (x - y @ w)


def sanger(w, samples, rate):
    for x in samples:
        y = (w @ x)[:, None]
        w += rate * y * (x - (y * w).cumsum(axis=0))


def bcm(w, samples, rate):
    theta = np.full(len(w), 0.25)
    for x in samples:
        y = np.maximum(w @ x, 0)
        w += (rate * y * (y - theta))[:, None] * x
        theta += (y * y - theta) / 50


def cpca(w, samples, rate):
    for x in samples:
        winners = np.argpartition(w @ x, -2)[-2:]
        w[winners] += rate * (x - w[winners])


def hard(w, samples, rate):
    for x in samples:
        gap = x - w
        winner = np.einsum("ij,ij->i", gap, gap).argmin()
        w[winner] += rate * gap[winner]


def soft(w, samples, rate):
    for x in samples:
        z = 2 * (w @ x)
        y = np.exp(z - z.max())
        w += (rate / y.sum() * y)[:, None] * (x - w)


def som(w, samples, rate, columns=5):
    row, column = np.divmod(np.arange(len(w)), columns)
    for x in samples:
        gap = x - w
        winner = np.einsum("ij,ij->i", gap, gap).argmin()
        y = np.exp(((row - row[winner]) ** 2 + (column - column[winner]) ** 2) / -8)
        w += (rate * y)[:, None] * gap


def estimators(rules, units, columns=5):
    """The estimator that does the same as each loop."""
    return {
        hebb: rules.Hebb(units, center=False),
        oja: rules.Oja(units, center=False),
        sanger: rules.Sanger(units, center=False),
        bcm: rules.BCM(units),
        cpca: rules.CPCA(units, winners=2),
        hard: rules.Competitive(units),
        soft: rules.Competitive(units, competition="soft", match="dot", beta=2),
        som: rules.SOM((units // columns, columns), sigma=2, final_sigma=2),
    }


def logistic(z):
    return 1 / (1 + np.exp(-z))


def rate_network(weights, biases, samples, rule, rate, hebbian=0.0, feedback=1.0, rounds=20):
    last = len(weights)
    contrastive = rule in ("generec", "midpoint", "chl")

    def settle(acts, stop):
        for _ in range(rounds if contrastive and (stop > last or last > 2) else 1):
            for n in range(1, stop):
                net = acts[n - 1] @ weights[n - 1] + biases[n - 1]
                if contrastive and n < last:
                    net += feedback * (weights[n] @ acts[n + 1])
                acts[n] = logistic(net)
        return acts

    for x, target in samples:
        minus = settle([x, *(np.zeros(len(b)) for b in biases)], last + 1)
        plus = [*minus[:-1], target]
        plus = settle(plus, last) if contrastive else plus
        errors = [after - before for before, after in zip(minus, plus, strict=True)]
        for n in range(last - 1, 0, -1) if rule == "backprop" else ():
            errors[n] = weights[n] @ errors[n + 1] * minus[n] * (1 - minus[n])
        for n, w in enumerate(weights):
            if rule == "chl":
                change = plus[n][:, None] * plus[n + 1] - minus[n][:, None] * minus[n + 1]
            else:
                sender = (minus[n] + plus[n]) / 2 if rule == "midpoint" else minus[n]
                change = sender[:, None] * errors[n + 1]
            share = hebbian if n < last - 1 or last == 1 else 0
            if share:
                change = (1 - share) * change + share * plus[n + 1] * (plus[n][:, None] - w)
            w += rate * change
            biases[n] += rate * (1 - share) * errors[n + 1]
