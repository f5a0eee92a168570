"""``kn.sweep``: its table, its workers, its failures and its folder."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import kinase_nb as kn
from kinase_nb.sweeps import runs
from kinase_nb.sweeps.digest import digest

GRID = {"lrate": [0.04, 0.2], "rule.cascade.cap_tau": [20, 40]}
TRAIN = {"task": kn.tasks.ra25()[:4], "epochs": 3}
networks = partial(kn.sweep, kn.Network.ra25, GRID, 2, train=TRAIN, progress=False)


def drawn(a, seed, b=1):
    if a == "raise":
        raise ValueError("no good")
    if a == "crash":
        os._exit(1)
    return {"x": np.random.default_rng(seed).random() * a * b, "pid": os.getpid()}


@pytest.fixture(scope="module")
def dask_client():
    distributed = pytest.importorskip("distributed")
    quiet = {"dashboard_address": None, "silence_logs": 50, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(
            n_workers=2, scheduler_kwargs={"allowed_failures": 0}, **quiet
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_a_row_for_each_run_with_the_results_single_numbers():
    table = kn.sweep(
        kn.temporal_derivative, {"outcome": np.array([20, 80]), "start": ["rest", "adapted"]}
    )
    assert list(table) == ["outcome", "start", "dwt", "failure"]
    wanted = [
        kn.temporal_derivative(outcome=o, start=s).dwt for o, s in table.iloc[:, :2].to_numpy()
    ]
    assert table["dwt"].tolist() == pytest.approx(wanted)
    assert table.attrs["model"] == "temporal_derivative"


def test_fields_of_parameters_points_and_measures():
    ca = np.arange(50.0)
    points = pd.DataFrame({"params.cap_tau": [5, 9], "params.cad_tau": [7, 11]})
    table = kn.sweep(
        kn.cascade, points, fixed={"calcium": ca}, measure=lambda x: {"delta": x.delta[-2:]}
    )
    assert table["delta"][2:].tolist() == pytest.approx(
        kn.cascade(ca, kn.CascadeParams(2, 9, 11)).delta[-2:]
    )


def test_protocols_and_estimators():
    table = kn.sweep(kn.protocols.jang, {"second_hz": [10, 50]}, [3])
    assert list(table) == ["second_hz", "seed", "rule", "dw", "sd", "failure"]
    wanted = kn.protocols.predict(kn.protocols.jang(second_hz=50), seed=3).table["dw"]
    assert table["dw"][4:].tolist() == pytest.approx(wanted.tolist())
    seeds = kn.sweep(kn.rules.Oja, seeds=[5, 6], measure=lambda rule: rule.random_state)
    assert seeds["value"].tolist() == [5, 6]


def test_networks_are_trained_together_and_end_as_they_would_alone():
    with mock.patch.object(runs, "Population", wraps=kn.Population) as population:
        table = networks(chunk_size=8)
    assert population.call_count == 1
    rule = kn.RuleParams(cascade=kn.CascadeParams(cap_tau=20))
    alone = kn.Network.ra25(1, lrate=0.2, rule=rule).train(**TRAIN)
    assert_frame_equal(table[15:18][list(alone)].reset_index(drop=True), alone, check_exact=True)


def test_no_result_depends_on_chunks_or_workers(dask_client):
    wanted = networks()
    with ThreadPoolExecutor(3) as threads:
        for how in (
            {"chunk_size": 1},
            {"chunk_size": 3, "executor": threads},
            {"executor": dask_client},
        ):
            assert_frame_equal(networks(**how), wanted, check_exact=True)
    table = kn.sweep(
        lambda a, seed: drawn(a, seed), {"a": range(8)}, 4, executor=dask_client.get_executor()
    )
    assert os.getpid() not in set(table["pid"])
    assert table["x"].equals(kn.sweep(drawn, {"a": range(8)}, 4)["x"])


@given(st.lists(st.sampled_from([1, 2, "raise"]), min_size=1, max_size=6), st.integers(1, 7))
@pytest.mark.filterwarnings("ignore:.*runs failed")
def test_a_failed_run_loses_no_other(values, size):
    table = kn.sweep(drawn, {"a": values}, 2, chunk_size=size)
    assert table["failure"].tolist() == [
        "ValueError: no good" if a == "raise" else None for a in values for _ in "12"
    ]
    if set(values) != {"raise"}:
        assert table["x"].isna().equals(table["failure"].notna())


def test_a_network_that_cannot_be_made_or_trained_loses_no_other():
    grid = [{"batch": 1}, {"batch": 0}, {"batch": 9}, {"batch": 2}]
    with pytest.warns(UserWarning, match=r"2 of 4 runs failed.*'batch': 0.*at least 1"):
        table = kn.sweep(kn.Network.ra25, grid, train=TRAIN, chunk_size=4)
    assert table["batch"].tolist() == [1, 1, 1, 0, 9, 2, 2, 2]
    assert "shorter than one batch" in table["failure"][4]


def test_a_run_that_kills_its_worker(dask_client):
    with pytest.warns(UserWarning, match="runs failed"):
        table = kn.sweep(drawn, {"a": [1, "crash", 2, 3]}, 1, executor=dask_client, chunk_size=4)
    assert table["failure"].notna().tolist() == [False, True, False, False]
    spawn = multiprocessing.get_context("spawn")
    with (
        ProcessPoolExecutor(1, spawn) as pool,
        pytest.warns(UserWarning, match="BrokenProcessPool"),
    ):
        table = kn.sweep(drawn, {"a": [1, "crash"]}, 1, executor=pool, chunk_size=1)
    assert table["x"].notna().tolist() == [True, False]


def test_a_progress_function_can_stop_it():
    def stop(share):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        networks(progress=stop)


KILLED = """
import os, sys, kinase_nb as kn
def model(a):
    print(a, end=" ", flush=True)
    if a == 5 and os.getenv("DIE"):
        os.kill(os.getpid(), 9)
    return a / 3
grid = {"a": range(int(sys.argv[2]))}
print(kn.sweep(model, grid, folder=sys.argv[1], chunk_size=2, backend="numpy")["value"].sum())
"""


def test_a_killed_sweep_resumes_and_a_larger_one_builds_on_it(tmp_path):
    def run(size, die=""):
        command = [sys.executable, "-c", KILLED, tmp_path, str(size)]
        return subprocess.run(
            command, env=os.environ | {"DIE": die}, capture_output=True, text=True
        )

    assert run(7, "1").returncode == -signal.SIGKILL
    assert run(7).stdout == "4 5 6 7.0\n"
    assert run(9).stdout == "7 8 12.0\n"


def test_a_kept_result_is_the_same_table_and_a_failure_is_tried_again(tmp_path):
    wanted = networks(folder=tmp_path)
    with mock.patch.object(runs, "Population", side_effect=AssertionError):
        assert_frame_equal(networks(folder=tmp_path, chunk_size=3), wanted, check_exact=True)
        with pytest.warns(UserWarning, match="8 of 8 runs failed"):
            networks(folder=tmp_path, train=TRAIN | {"epochs": 2})
    assert networks(folder=tmp_path, train=TRAIN | {"epochs": 2})["failure"].isna().all()


def made(source, **names):
    names["__name__"] = "a notebook"
    exec(source, names)
    return names["f"]


def test_whatever_a_model_depends_on_changes_the_digest(tmp_path):
    path, task = tmp_path / "data.csv", kn.tasks.xor()
    path.write_text("1")

    def variants():
        yield from (
            made("def f(): return 1"),
            made("def f(): return 2"),
            made("def f(x=1): return 1"),
        )
        yield from (made("def f(): return [g for _ in 'a']", g=np.zeros(n)) for n in (2, 3))
        yield from (made(f"def g(): return {n}\ndef f(): return g() + f()") for n in (1, 2))
        yield from (made(f"class C:\n  def m(s): return {n}\nf = C().m") for n in (1, 2))
        yield from (partial(drawn, n) for n in (1, 1.0, "1", True))
        yield from (
            (lambda held: lambda: held)(n) for n in (task, task[:2], {1, 2}, [1, 2], [[1], 2])
        )
        yield from (kn.Spikes([t]) for t in (1, 2))
        yield from (pd.DataFrame({"a": [x]}) for x in (1, 2, "1"))
        yield from (
            kn.RuleParams(),
            kn.RuleParams.page(),
            kn.Network.ra25,
            kn.credit,
            np.sin,
            np.cos,
        )
        yield from (path, str(path))

    first, again = ([digest(x) for x in variants()] for _ in range(2))
    assert first == again
    assert len(set(first)) == len(first)
    path.write_text("22")
    assert not {digest(path), digest(Path(path).as_posix())} & set(first)
    with pytest.raises(TypeError, match="depends on a lock"):
        digest(made("def f(): return lock", lock=threading.Lock()))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kn.sweep(kn.Network.ra25, {"lrate": [0.1]}), "needs train="),
        (lambda: kn.sweep(kn.temporal_derivative, {"outcome": [1]}, 2), "takes no seed"),
        (lambda: kn.sweep(kn.phases, {"prediction": [1], "outcome": [2]}), "Give measure="),
        (lambda: kn.sweep(kn.cascade, {"params.cap": [1]}), "Did you mean 'cap_tau'"),
    ],
)
def test_a_sweep_that_is_set_up_wrongly_says_why(call, message):
    with pytest.warns(UserWarning, match=message):
        call()


def test_too_many_runs_are_refused_at_once():
    with pytest.raises(ValueError, match="number of runs must be at most"):
        kn.sweep(drawn, {"a": range(10**4), "b": range(10**4)})
