"""Competition makes units specialise: a map, the lines task, and fields from photographs."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Annotated, Any

import numpy as np

import kinase_nb as kn
from kinase_nb import checks, tasks
from kinase_nb.arrays import Array
from kinase_nb.backends import BackendName
from kinase_nb.results import Result

SIDE = 10  # of the maps
PATCH = 12  # pixels
PATCHES = 6000  # that a map sees


class Unfolding(Result):
    points: Annotated[Array, "the data"]
    steps: Annotated[Array, "steps done at each frame"]
    weights: Annotated[Array, "(frame, row, column, input)"]
    order: Annotated[Array, "correlation of the units' distances on the grid and in the data"]


class Lines(Result):
    steps: Annotated[Array, "steps done at each frame"]
    weights: Annotated[Array, "(frame, unit, 5, 5)"]
    unique: Annotated[Array, "lines, of 10, whose winning unit no other line shares"]
    covered: Annotated[Array, "lines that are the five largest weights of some unit"]


class Fields(Result):
    steps: Annotated[Array, "steps done at each frame"]
    fields: Annotated[Array, "ON minus OFF weights; (frame, unit, row, column)"]
    oriented: Annotated[Array, "the median share of a field's gradients that lies along one axis"]
    neighbours: Annotated[Array, "mean angle between neighbouring fields; 45° by chance"]


def som_unfolding(
    data: str = "square", sigma: float = 5, *, seed: int = 0, backend: BackendName = "auto"
) -> Unfolding:
    """A 10 × 10 map on points in a "square", a "ring" or two "clusters", from random weights."""
    rng = np.random.default_rng(checks.whole("seed", seed, 0))
    points = rng.random((5000, 2))
    if checks.choice("data", data, ("square", "ring", "clusters")) == "ring":
        turn = np.exp(2j * np.pi * points[:, 0]) * (0.3 + 0.2 * points[:, 1])
        points = 0.5 + np.column_stack([turn.real, turn.imag])
    elif data == "clusters":
        points = 0.4 * points + 0.6 * (rng.random((5000, 1)) < 0.25)
    som = kn.rules.SOM(
        (SIDE, SIDE), sigma=sigma, final_sigma=min(checks.number("sigma", sigma), 0.5)
    )
    som.set_params(n_steps=5000, init=(0, 1), learning_rate=0.5, final_learning_rate=0.01)
    som.set_params(record_every=5, random_state=seed, backend=backend).fit(points)
    frames = np.unique(
        np.r_[0, np.geomspace(1, 1000, 60).round().astype(int)]
    )  # most happens early
    weights, (a, b) = som.history_[frames], np.triu_indices(SIDE**2, 1)
    on_grid = np.hypot(a // SIDE - b // SIDE, a % SIDE - b % SIDE)
    spots = weights @ np.array([1, 1j])
    order = np.corrcoef(on_grid, np.abs(spots[:, a] - spots[:, b]))[0, 1:]
    return Unfolding(points, som.history_steps_[frames], weights.reshape(-1, SIDE, SIDE, 2), order)


def line_scores(weights: Array) -> tuple[Array, Array]:
    """Uniqueness and coverage, of weights shaped (…, unit, 25)."""
    single = tasks.lines(1).inputs["Input"].reshape(10, 25)
    winner = (weights @ single.T).argmax(axis=-2)
    unique = (winner[..., :, None] == winner[..., None, :]).sum(axis=-1) == 1
    largest = weights > np.sort(weights, axis=-1)[..., -6, None]
    return unique.sum(axis=-1), ((largest @ single.T) == 5).any(axis=-2).sum(axis=-1)


def lines(
    rule: str | Callable[..., Any] = "hard",
    winners: int = 2,
    *,
    beta: float = 2,
    fairness: float = 0,
    seed: int = 0,
    backend: BackendName = "auto",
) -> Lines:
    """20 units see pairs of lines, 30 times each. ``rule`` is "hard", "soft" or a function."""
    estimator: Any
    if callable(rule):
        estimator = kn.rules.Custom(rule, 20, winners=winners, center=False)
    else:
        estimator = kn.rules.Competitive(
            20, winners=winners, beta=beta, fairness=fairness, match="dot"
        )
        estimator.set_params(competition=checks.choice("rule", rule, ("hard", "soft")))
    estimator.set_params(learning_rate=0.1, init=(0.25, 0.75), n_steps=30 * 45, record_every=15)
    estimator.set_params(random_state=seed, backend=backend)
    history = estimator.fit(tasks.lines().inputs["Input"].reshape(45, 25)).history_
    return Lines(estimator.history_steps_, history.reshape(-1, 20, 5, 5), *line_scores(history))


def patches(images: Sequence[Array], count: int = PATCHES, seed: int = 0) -> Array:
    """What a retina makes of small pieces of the images: ON and OFF contrast, at length 1.

    Only the half with the more contrast is kept. A piece of sky at length 1 would be pure noise.
    """
    from scipy.ndimage import gaussian_filter

    rng, cut = np.random.default_rng(seed), []
    for image in images:
        grey = checks.within("An image", checks.array("An image", image)).astype(np.float32)
        if grey.ndim not in (2, 3) or min(grey.shape[:2]) < PATCH:
            raise ValueError(
                f"An image must be at least {PATCH} × {PATCH} pixels, got shape {grey.shape}"
            )
        grey = grey[..., :3].mean(axis=2) if grey.ndim == 3 else grey
        contrast = gaussian_filter(grey, 1) - gaussian_filter(grey, 2)
        for turns in range(4):  # so that no direction is favoured
            windows = np.lib.stride_tricks.sliding_window_view(
                np.rot90(contrast, turns), (PATCH, PATCH)
            )
            corners = rng.integers(windows.shape[:2], size=(-(-count // (2 * len(images))), 2))
            cut.append(windows[*corners.T].reshape(-1, PATCH**2))
    x = np.vstack(cut)
    lengths = np.linalg.norm(x, axis=1, keepdims=True)
    x = (x / np.maximum(lengths, 1e-12))[lengths[:, 0] >= np.median(lengths)]
    return np.maximum(np.hstack([x, -x]), 0)


@lru_cache(maxsize=2)
def _stock_patches(source: str) -> Array:
    from sklearn.datasets import load_sample_images

    noise = [np.random.default_rng(0).normal(size=(500, 500))]
    return patches(load_sample_images().images if source == "photographs" else noise)


def oriented_fields(
    images: str | Sequence[Array] = "photographs",
    sigma: float = 3,
    *,
    seed: int = 0,
    backend: BackendName = "auto",
) -> Fields:
    """A 10 × 10 map on 6,000 patches of "photographs", of "noise", or of your own images."""
    if isinstance(images, str):
        x = _stock_patches(checks.choice("images", images, ("photographs", "noise")))
    else:
        x = patches(images)
    som = kn.rules.SOM(
        (SIDE, SIDE), sigma=sigma, final_sigma=min(checks.number("sigma", sigma), 0.5)
    )
    som.set_params(learning_rate=0.2, final_learning_rate=0.02, init=(0, 0.06), n_steps=PATCHES)
    som.set_params(record_every=PATCHES // 20, random_state=seed, backend=backend).fit(x)
    on, off = np.split(som.history_, 2, axis=-1)
    fields = (on - off).reshape(len(on), -1, PATCH, PATCH)
    down, across = np.gradient(fields, axis=(2, 3))
    # Squaring doubles a gradient's angle, so that the two sides of a stripe add up.
    q = ((across + 1j * down) ** 2).sum(axis=(2, 3))
    oriented = np.median(
        np.abs(q) / np.maximum((across**2 + down**2).sum(axis=(2, 3)), 1e-30), axis=1
    )
    q = q.reshape(-1, SIDE, SIDE)
    turns = np.hstack(
        [q[:, 1:] * q[:, :-1].conj(), (q[:, :, 1:] * q[:, :, :-1].conj()).swapaxes(1, 2)]
    )
    return Fields(
        som.history_steps_,
        fields,
        oriented,
        np.abs(np.angle(turns, deg=True)).mean(axis=(1, 2)) / 2,
    )
