"""The explorers of the notebook on sweeps and the GPU."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb.experiments.scaling import TAUS, seeds_within
from kinase_nb.widgets.common import grid
from kinase_nb.widgets.controls import menu, notches
from kinase_nb.widgets.plots import BLUE, GREEN, RED, Axis, Mark, Panel, View
from kinase_nb.widgets.runner import Runner

_SEEDS, _SECONDS, _USUAL_TAU = (1, 2, 3, 5, 10, 20, 50, 100), 60, 40
_LEARNS = 0.9  # the accuracy that counts as having learned


def learning_map() -> Runner:
    """Accuracy over the CaP and CaD time constants. The seeds start at about a minute's worth."""

    def view(table: Any, _: Mapping[str, Any]) -> View:
        by_taus = table.groupby(["cap_tau", "cad_tau"])["accuracy"]
        mean, seeds = by_taus.mean().unstack(), table["seed"].nunique()
        taus, usual = mean.index.tolist(), mean.index.get_loc(_USUAL_TAU)
        tables = {"map": grid(mean.to_numpy(), "cad", "cap", "accuracy")}
        tables["usual"] = {"cad": np.array([usual]), "cap": np.array([usual])}
        for name, other in (("cap_tau", "cad_tau"), ("cad_tau", "cap_tau")):
            cut = table[table[other] == _USUAL_TAU].groupby(name)["accuracy"]
            stats = {"mean": cut.mean(), "low": cut.min(), "high": cut.max()}
            tables[name] = {"x": np.arange(len(taus)), **stats}
        good = mean.columns[(mean >= _LEARNS).any()]
        where = f", with a CaD τ from {good.min():g} to {good.max():g} ms" if len(good) else ""
        readout = (
            f"{len(table):,} networks: {'one seed' if seeds == 1 else f'means of {seeds} seeds'}. "
            f"{(mean >= _LEARNS).sum(axis=None)} of {mean.size} settings reach {_LEARNS:.0%}"
            f"{where}. The wiki's reaches {mean.iloc[usual, usual]:.0%}."
        )
        return View(tables, readout, names={"taus": [f"{x:g}" for x in taus]})

    affordable = seeds_within(_SECONDS)
    controls = {
        "task": menu("Task", {"classes among distractors": "distractors", "ra25": "ra25"}),
        "cascades": menu("Change τ in", {"hidden neurons' error": "error", "every cascade": "all"}),
        "seeds": notches("Seeds", max(x for x in _SEEDS if x <= affordable), _SEEDS),
    }
    cells = [
        Mark("image", "map", "cad", "cap", z="accuracy"),
        Mark("dots", "usual", "cad", "cap", "the wiki's", RED, hover=False),
    ]
    cuts = [
        Mark(kind, name, "x", y, label * (kind == "line"), color, z=z)  # type: ignore[arg-type]
        for name, label, color in (("cap_tau", "CaP's τ", RED), ("cad_tau", "CaD's τ", BLUE))
        for kind, y, z in (("line", "mean", ""), ("band", "low", "high"))
    ]
    accuracy = Axis("Accuracy", 0, 1)
    cad, cap, tau = (Axis.named(f"{x} (ms)", "taus") for x in ("CaD's τ", "CaP's τ", "τ"))
    panels = [
        Panel("Accuracy at the end", cad, cap, cells, accuracy),
        Panel("One τ moved, the other at 40 ms", tau, accuracy, cuts),
    ]
    how: dict[str, Any] = {"fixed": {"taus": TAUS}, "preview": {"seeds": 1, "taus": TAUS[::2]}}
    runner = Runner(kn.experiments.learning_map, controls, {}, panels, view, 320, False, **how)
    runner.offer_downloads()
    return runner


def device_speeds() -> Runner:
    """This computer's CPU against its GPU, if it has one."""
    labels = {"numba": "CPU", "cupy": "GPU"}

    def view(speeds: Any, _: Mapping[str, Any]) -> View:
        found, tables = speeds.trials_per_second, {}
        for name in labels:
            values = found.get(name, ())
            tables[name] = {"x": np.arange(len(values)), "trials_per_s": values}
        said = [
            f"{kn.backends.load(name).describe()}: up to {x.max():,.0f} trials a second."
            for name, x in found.items()
        ]
        if "cupy" not in found:
            said.append("This computer has no GPU that CuPy can use.")
        elif speeds.crossover:
            said.append(f"The GPU is ahead from {speeds.crossover:,} networks on.")
        else:
            said.append(f"The CPU is still ahead at {speeds.networks[-1]:,} networks.")
        renamed = {label: "" for name, label in labels.items() if name not in found}
        return View(tables, " ".join(said), renamed, {"counts": speeds.networks.tolist()})

    marks = [
        Mark(kind, name, "x", "trials_per_s", label * (kind == "line"), color)
        for (name, label), color in zip(labels.items(), (BLUE, GREEN), strict=True)
        for kind in ("line", "dots")
    ]
    x, y = Axis.named("Networks side by side", "counts"), Axis.snug("Trials a second, in all")
    controls = {"most": notches("Up to (networks)", 256, [16, 64, 256, 1024, 4096])}
    panels = [Panel("Training ra25", x, y, marks)]
    return Runner(
        kn.experiments.device_speeds, controls, {}, panels, view, digest=False, preview={"most": 8}
    )
