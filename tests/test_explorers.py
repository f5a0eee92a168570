"""Every explorer, with every control at both ends and every button pressed."""

import asyncio
import io
import random
import re
import threading
from base64 import b64decode
from functools import cache
from itertools import combinations
from unittest import mock

import numpy as np
import pytest
from PIL import Image, ImageColor

import kinase_nb as kn
from kinase_nb import widgets
from kinase_nb.experiments import scaling
from kinase_nb.widgets import still
from kinase_nb.widgets.plots import Axis
from tests.explorers import INSTANT, NAMES, stops

# The lab has tests of its own, and so has the map, which is slow. Speeds differ from run to run.
NOT_REPEATED = "network_lab", "learning_map", "device_speeds"


@cache
def opened(name):
    """For tests that only look: a preview takes seconds."""
    return getattr(widgets, name)()


def check(explorer):
    """No error; the browser was sent the plotted numbers; and none is off its axes."""
    assert explorer.error == ""
    assert "nan" not in explorer.readout
    frame = explorer.pane.frame
    for name, table in explorer.data.items():
        sent = np.frombuffer(frame["tables"][name]["values"])
        assert np.array_equal(sent, np.concatenate(list(table.values())))
        assert np.isfinite(sent).all()
    for panel, (_, (low, high), *_) in zip(explorer.panels, frame["limits"], strict=True):
        for mark in panel.marks:
            y = explorer.data[mark.table].get(mark.y, np.array([]))
            assert not panel.y.grows or np.all((low <= y) & (y <= high)), mark


@pytest.mark.parametrize("name", INSTANT)
def test_every_control_changes_the_picture(name):
    explorer = getattr(widgets, name)()
    first = repr(explorer)
    for key, control in explorer.controls.items():
        pictures = set()
        if key == "beta":  # only soft competition has one
            explorer.set(rule="soft")
        for value in stops(control):
            control.value = value
            check(explorer)
            assert key == "done" or re.search(
                f"{key}(=|': ){re.escape(repr(value))}", explorer.code
            )
            pictures.add(repr(explorer).partition("\n")[2])
        assert len(pictures) > 1, key
        explorer.buttons["Reset"].click()
        assert repr(explorer) == first


@pytest.mark.parametrize("name", INSTANT)
def test_any_order_of_extremes_and_presets(name):
    explorer, rng = getattr(widgets, name)(), random.Random(0)
    presets = {}
    for label in explorer.buttons.keys() - {"Play", "Download CSV", "Download NPZ"}:
        explorer.buttons[label].click()
        presets[label] = repr(explorer)
    assert len(set(presets.values())) == len(presets)
    for label in sorted(presets):
        for _ in range(6):
            explorer.set(**{key: rng.choice(stops(c)) for key, c in explorer.controls.items()})
            check(explorer)
        explorer.buttons[label].click()
        assert repr(explorer) == presets[label]


@pytest.mark.parametrize("name", [name for name in NAMES if name not in NOT_REPEATED])
def test_the_code_shown_gives_the_data_shown(name):
    explorer = opened(name)
    view = explorer._view(eval(explorer.code, {"kn": kn}), explorer.values)
    assert view.readout == explorer.readout
    for table, columns in view.tables.items():
        for column, values in columns.items():
            np.testing.assert_allclose(explorer.data[table][column], np.ravel(values), atol=1e-4)


@pytest.mark.parametrize("name", [name for name in NAMES if name != "learning_map"])
def test_the_output_has_a_widget_a_picture_and_a_digest(name):
    explorer = opened(name)
    bundle = explorer._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in bundle
    assert bundle["text/plain"].startswith(explorer.code)
    picture = Image.open(io.BytesIO(b64decode(bundle["image/png"])))
    colors = np.array([color for _, color in picture.convert("RGB").getcolors()])
    for mark in (mark for panel in explorer.panels for mark in panel.marks):
        if mark.kind in ("line", "bars", "ticks") and len(explorer.data[mark.table][mark.x]) > 2:
            assert np.abs(colors - ImageColor.getrgb(mark.color)).max(axis=1).min() < 16, mark


@pytest.mark.parametrize("name", ["three_tasks", "protocol_designer", "network_lab"])
def test_a_wide_panel_covers_no_other_in_the_picture(name):
    explorer = getattr(widgets, name)()
    figure = still.lay_out(explorer.panels, explorer.data, explorer._open().view)
    assert not any(a.bbox.fully_overlaps(b.bbox) for a, b in combinations(figure.axes, 2))


def test_an_error_shows_and_goes_away_again():
    explorer = widgets.temporal_derivative()
    slider, before = explorer.controls["fast_tau"], explorer.code
    slider.min = 0
    slider.value = 0
    assert explorer.error == "ValueError: fast_tau must be at least 1, got 0"
    assert explorer.code == before
    slider.value = 5
    check(explorer)


def test_set_refuses_what_a_control_cannot_show():
    explorer = widgets.temporal_derivative()
    with pytest.raises(ValueError, match="outcome must be at most 100, got 500"):
        explorer.set(prediction=10, outcome=500)
    with pytest.raises(ValueError, match="control must be one of 'prediction'"):
        explorer.set(predicton=10)
    assert explorer.values["prediction"] == 50


def test_an_axis_moves_only_when_it_must():
    axis = Axis("", -1, 10)
    assert axis.fit([np.array([0.0, 0.1, np.nan])]) == (-1, 10)
    assert axis.fit([np.array([-1.5, 35])]) == (-2, 40)


def test_the_sweep_runs_from_its_button_with_each_control_at_each_stop():
    async def use():
        runner = widgets.rate_sweep()
        preview = repr(runner)
        runner.buttons["Run"].click()
        await runner.task
        assert runner.readout.startswith("2,073,600 trials")
        for key, control in runner.controls.items():
            for value in stops(control):
                runner.set(**{"trials": 1, key: value})
                assert "Press Run" in runner.status.value
                runner.buttons["Run"].click()
                await runner.task
                check(runner)
                assert f"{key}={value!r}" in runner.code
        runner.buttons["As the page says"].click()
        runner.buttons["Run"].click()
        await runner.task
        axon = runner.result.score(kn.axon_bin_weights())
        assert (round(axon["delta"], 2), round(runner.result.r2["delta"], 3)) == (0.93, 0.998)
        runner.buttons["Reset"].click()
        assert repr(runner) == preview

    asyncio.run(use())


@pytest.mark.parametrize(
    ("name", "arguments", "settings"),
    [
        ("feedback_demo", (), {"task": "sum", "sample_at": 2000}),
        ("hebbian_share", ("rate",), {}),
        ("hebbian_share", ("spiking",), {}),
        *(("compare", (question,), {}) for question in kn.experiments.QUESTIONS),
    ],
)
def test_networks_train_from_the_button(name, arguments, settings):
    async def use():
        runner = getattr(widgets, name)(*arguments)
        runner.set(seeds=2, **settings)
        runner.buttons["Run"].click()
        await runner.task
        check(runner)
        assert runner.readout.startswith("Means of 2 seeds")

    asyncio.run(use())


def test_the_map_shows_what_its_notebook_says():
    runner = widgets.learning_map()
    check(runner)
    accuracy = runner.result.set_index(["cap_tau", "cad_tau"])["accuracy"]
    assert min(accuracy[cap, 40] for cap in (2, 10, 40)) > 0.9
    assert max(accuracy[cap, 2] for cap in (2, 10, 40)) < 0.7
    assert runner.data["map"]["accuracy"].tolist() == accuracy.tolist()


def test_the_gpu_overtakes_where_it_stays_ahead():
    costs = {"numba": lambda n: n, "cupy": lambda n: {2: 1}.get(n, 11)}
    with (
        mock.patch.object(scaling.backends, "available", return_value=list(costs)),
        mock.patch.object(scaling, "_seconds", lambda n, name: costs[name](n)),
    ):
        assert [kn.experiments.device_speeds(n).crossover for n in (8, 64)] == [None, 16]


def test_play_draws_a_run_as_it_goes_until_a_control_moves():
    async def use():
        movie, readouts = widgets.lines(), []
        whole = repr(movie)
        movie.pane.observe(lambda _: readouts.append(movie.pane.frame["readout"]), "frame")
        movie.buttons["Play"].click()
        await movie.task
        assert (len(set(readouts)), repr(movie)) == (51, whole)
        assert readouts[0].startswith("After 0 patterns")
        movie.buttons["Play"].click()
        await asyncio.sleep(0.1)
        movie.set(done=50)
        await movie.task
        assert movie.values["done"] == 50

    asyncio.run(use())


@pytest.mark.parametrize("name", ["principal_axes", "lines"])
def test_a_readers_rule_gets_the_same_explorers(name):
    def mine(x, y, w):
        return y * (x - y * w)

    explorer = getattr(widgets, name)(mine)
    check(explorer)
    assert "(rule=mine, " in explorer.code
    ours = explorer.data
    explorer.set(rule="oja" if name == "principal_axes" else "hard")  # with y 0 or 1, it is CPCA
    for table, columns in ours.items():
        for column, values in columns.items():
            np.testing.assert_allclose(explorer.data[table][column], values, atol=1e-4)


@pytest.mark.parametrize("button", ["Stop", "Reset", "As it was run"])
def test_a_run_ends_when_it_is_no_longer_wanted(button):
    started, clicked, went_on = threading.Event(), threading.Event(), []

    def slow(progress, **_):
        started.set()
        clicked.wait(30)
        progress(0.5)
        went_on.append(True)

    async def use():
        runner = widgets.rate_sweep()
        runner.function, slow.__name__, preview = slow, "rate_sweep", repr(runner)
        runner.buttons["Run"].click()
        await asyncio.to_thread(started.wait, 30)
        runner.buttons[button].click()
        clicked.set()
        await runner.task
        assert (repr(runner), runner.error, went_on) == (preview, "", [])

    asyncio.run(use())


@pytest.mark.parametrize(
    ("name", "call", "size", "sizes"),
    [
        ("compare", {"question": "hogs", "seeds": 1}, lambda x: len(x.trials), range(1, 41)),
        ("feedback_demo", {"seeds": 1, "sample_at": 500}, lambda x: len(x.trials), range(1, 7)),
        ("hebbian_share", {"seeds": 3}, lambda x: x.held_out.shape[1], [1, 2, 3]),
        ("learning_map", {"taus": [40], "seeds": 3}, len, [1, 2, 3]),
    ],
)
def test_a_watcher_sees_the_result_grow_and_changes_nothing(name, call, size, sizes):
    function, seen = getattr(kn.experiments, name), []
    watched, alone = (function(**call, progress=False, watch=x) for x in (seen.append, None))
    assert list(map(size, seen)) == list(sizes)
    assert repr(watched) == repr(alone)
    assert getattr(watched, "attrs", None) == getattr(alone, "attrs", None)


@pytest.mark.parametrize("fails", [False, True])
def test_a_growing_result_is_drawn_and_stop_or_a_failure_takes_it_away(fails):
    drawn = threading.Event()

    def growing(progress, watch, **given):
        watch(kn.experiments.hebbian_share(seeds=10, progress=False))
        drawn.wait(30)
        progress(0.5)
        raise MemoryError("no room")

    async def use():
        runner = widgets.hebbian_share()
        assert runner.readout.startswith("One seed")
        runner.function, first = growing, runner.pane.frame
        growing.__name__, growing.__module__ = "hebbian_share", "kinase_nb.experiments"
        runner.run()
        while runner.pane.frame["readout"] != "Training…":
            assert not runner.task.done()
            await asyncio.sleep(0.05)
        assert runner.pane.frame["tables"] != first["tables"]
        if not fails:
            runner.stop()
        drawn.set()
        await runner.task
        assert runner.pane.frame == first
        assert runner.error == "MemoryError: no room" * fails

    asyncio.run(use())


def test_a_failed_run_shows_its_error():
    async def use():
        runner = widgets.rate_sweep()
        runner.controls["seed"].min = -1
        runner.set(seed=-1)
        runner.run()
        await runner.task
        assert runner.error == "ValueError: seed must be at least 0, got -1"

    asyncio.run(use())
