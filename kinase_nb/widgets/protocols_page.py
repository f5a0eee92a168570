"""The explorers of stimulation protocols, and of a classifier for a table."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import kinase_nb as kn
from kinase_nb.params import RULE_TITLES
from kinase_nb.widgets.common import grid
from kinase_nb.widgets.controls import menu, notches, seed_slider, slider, text
from kinase_nb.widgets.explorer import Explorer
from kinase_nb.widgets.plots import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SERIES,
    SKY,
    Axis,
    Mark,
    Panel,
    View,
)
from kinase_nb.widgets.runner import Runner
from kinase_nb.widgets.upload import Upload

_READY = {
    "Jang et al.: rising and falling": "jang",
    "pairs, by interval": "pairing_by_interval",
    "pairs, by frequency": "pairing_by_frequency",
    "theta bursts": "theta_bursts",
}


def _beside_data(result: Any, _: Mapping[str, Any]) -> View:
    tables, renamed = {}, {}
    columns = [x for x in result.conditions if result.conditions[x].nunique() > 1]
    x, measured = np.arange(len(result.conditions)), "miss" in result.table
    means, spreads = result.by_rule("predicted"), result.by_rule("spread")
    changes, errors, missed = (
        result.by_rule(name) if name in result.table else np.zeros(means.shape, bool)
        for name in ("change", "error", "miss")
    )
    for k, rule in enumerate(result.runs):
        mean, spread, miss, title = means[k], spreads[k], missed[k], RULE_TITLES[rule]
        tables[rule] = {"x": x, "predicted": mean, "low": mean - spread, "high": mean + spread}
        if measured:
            renamed[title] = f"{title}: misses {miss.sum()} of {len(miss)}"
        for name, some in (("fits", ~miss & measured), ("misses", miss)):
            change, error = changes[k, some] * 1.0, errors[k, some]
            tables[f"{rule} {name}"] = {
                "x": x[some] + 0.2,
                "change": change,
                "low": change - error,
                "high": change + error,
            }
    if not measured:
        renamed = {"measured": "", "measured, and missed": ""}
    cells = result.conditions[columns].to_dict("index").values()
    names = [
        " / ".join(f"{x:g}" if isinstance(x, float) else str(x) for x in row.values())
        for row in cells
    ]
    words = " / ".join(columns).replace("_hz", " (Hz)").replace("_ms", " (ms)").replace("_", " ")
    readout = result.describe() + f" The conditions are {words}." * bool(columns)
    return View(tables, readout, renamed, {"conditions": names})


def protocol_predictions(protocol: Any = None, table: Any = None) -> Explorer:
    """Each rule's prediction beside the measured points: of a ready protocol, or of this one."""
    upload = Upload("Your table of results")
    controls = {
        "runs": notches("Runs", 40, [2, 5, 10, 20, 40]),
        "seed": seed_slider(),
        "file": upload.box,
    }
    if protocol is None:
        controls = {"protocol": menu("Protocol", _READY), **controls}

    def arguments(values: dict[str, Any]) -> dict[str, Any]:
        return {"table": upload.path(values.pop("file")) or table, **values}

    panels = []
    for rule, title in RULE_TITLES.items():
        marks = [
            Mark("bars", rule, "x", "predicted", "predicted ± SD", SKY),
            Mark("whiskers", rule, "x", "low", color=BLUE, z="high"),
        ]
        for name, label, color in (
            ("fits", "measured", GREEN),
            ("misses", "measured, and missed", RED),
        ):
            marks += [
                Mark("dots", f"{rule} {name}", "x", "change", label, color, width=0.9),
                Mark("whiskers", f"{rule} {name}", "x", "low", color=color, z="high"),
            ]
        panels.append(
            Panel(title, Axis.named("Condition", "conditions"), Axis("Change", -0.6, 0.6), marks)
        )
    fixed = {} if protocol is None else {"protocol": protocol}
    explorer = Explorer(
        kn.protocols.predict,
        controls,
        {},
        panels,
        _beside_data,
        220,
        fixed=fixed,
        arguments=arguments,
    )
    explorer.take_uploads(upload)
    explorer.offer_downloads()
    return explorer


def protocol_designer() -> Explorer:
    """Two phases and a moment of learning; each rule's change against the second phase's rate."""
    rates = [0, 10, 20, 30, 40, 50, 60, 80, 100]

    def arguments(values: dict[str, Any]) -> dict[str, Any]:
        return {"protocol": "two_phases", "table": {"second_hz": rates, **values}, "runs": 6}

    def view(result: Any, values: Mapping[str, Any]) -> View:
        tables = {}
        columns = result.by_rule("predicted"), result.by_rule("spread")
        for rule, mean, spread in zip(result.runs, *columns, strict=True):
            tables[rule] = {
                "second_hz": rates,
                "mean": mean,
                "low": mean - spread,
                "high": mean + spread,
            }
        protocol = result.protocols[-2]
        end = protocol.moments_ms[0]
        pre, post = (x[x < end] for x in protocol.draw())
        tables["pre"], tables["post"] = {"ms": pre, "y": 0 * pre + 1}, {"ms": post, "y": 0 * post}
        tables["learn"], tables["first"] = {"ms": [end]}, {"hz": [values["first_hz"]]}
        return View(tables, f"{result.describe()} The spikes shown are for {rates[-2]} Hz.")

    controls = {
        "first_hz": slider("First phase (Hz)", 40, 0, 100, 5),
        "first_ms": slider("First phase (ms)", 150, 10, 500, 10),
        "second_ms": slider("Second phase (ms)", 50, 10, 500, 10),
        "wait_ms": slider("Then wait to learn (ms)", 0, 0, 200, 10),
        "repeats": slider("Repeats", 30, 5, 60, 5),
        "firing": menu("Firing", {"regular": "regular", "Poisson": "poisson"}),
    }
    spikes = [
        Mark("ticks", "pre", "ms", "y", color=PURPLE),
        Mark("ticks", "post", "ms", "y", color=ORANGE),
        Mark("rule", "learn", "ms", label="the kinase rule learns"),
    ]
    curves = [Mark("rule", "first", "hz", label="no change of rate")]
    for (rule, title), color in zip(RULE_TITLES.items(), SERIES, strict=False):
        curves += [
            Mark("line", rule, "second_hz", "mean", title, color),
            Mark("band", rule, "second_hz", "low", color=color, z="high"),
        ]
    rows = Axis("", -0.5, 1.5, {1: "sender", 0: "receiver"})
    second, change = (
        Axis("Second phase (Hz)", 0, 100),
        Axis("Change / the rule's largest", -1.5, 1.5),
    )
    panels = [
        Panel("One repeat", Axis("Time (ms)", 0, 210), rows, spikes),
        Panel("Each rule, with its SD over runs", second, change, curves, wide=True),
    ]
    presets = {
        "Jang et al.": {"first_hz": 25, "first_ms": 100, "second_ms": 100, "repeats": 50},
        "Learn late": {"wait_ms": 100},
    }
    explorer = Explorer(
        kn.protocols.predict, controls, presets, panels, view, 270, arguments=arguments
    )
    explorer.offer_downloads()
    return explorer


def classify_table() -> Runner:
    """Train the spiking network on a table of classes, beside logistic regression."""
    upload = Upload("Or your own file")
    controls = {
        "table": menu("Example", {name: name for name in kn.experiments.EXAMPLE_TABLES}),
        "file": upload.box,
        "target": text("Its column of classes", "the last"),
        "seed": seed_slider(),
    }

    def arguments(values: dict[str, Any]) -> dict[str, Any]:
        path = upload.path(values.pop("file"))
        return values | {"table": path or values["table"]}

    def view(scores: Any, _: Mapping[str, Any]) -> View:
        epochs = np.arange(1, len(scores.correct) + 1)
        tables = {
            "training": {"epoch": epochs, "correct": scores.correct},
            "confusion": grid(scores.confusion, "answer", "truth", "rows"),
        }
        readout = (
            f"Trained on {scores.trained_on:,} rows of {scores.features:,} inputs. Of "
            f"{scores.confusion.sum():,} new rows, the spiking network gets {scores.accuracy:.1%} "
            f"right, and logistic regression {scores.logistic:.1%}."
        )
        return View(tables, readout, names={"classes": scores.classes})

    training = [Mark("line", "training", "epoch", "correct", color=GREY)]
    answer, truth = (
        Axis.named("The network's answer", "classes"),
        Axis.named("True class", "classes"),
    )
    cells = [Mark("image", "confusion", "answer", "truth", z="rows")]
    panels = [
        Panel("Training rows", Axis.snug("Epoch"), Axis("Share right", 0, 1), training),
        Panel("New rows", answer, truth, cells, Axis.snug("Rows")),
    ]
    how: dict[str, Any] = {"digest": False, "preview": {}, "arguments": arguments}
    runner = Runner(kn.experiments.classify_table, controls, {}, panels, view, **how)
    runner.take_uploads(upload)
    return runner
