"""Choosing, compiling and running the back ends."""

import os
import shutil
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kinase_nb as kn
from kinase_nb.backends import choice
from kinase_nb.models.kinase import cascade_kernel

ROOT = Path(__file__).parents[1]


def python(code, cwd=ROOT, **environment):
    """Run this in a new process, and return what it printed."""
    env = os.environ | {"KINASE_NB_BACKEND": "auto"} | environment
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_small_jobs_import_no_compiler_and_no_ui():
    loaded = python("""
        import sys, kinase_nb as kn
        for _ in range(100):
            kn.temporal_derivative(), kn.experiments.spiking_trial()
        print(*sys.modules)
    """).split()
    heavy = {
        "numba",
        "pandas",
        "sklearn",
        "cupy",
        "IPython",
        "ipywidgets",
        "bokeh",
        "matplotlib",
        "jupyterlab",
    }
    assert "numpy" in loaded
    assert not heavy & set(loaded)


def test_numpy_alone_is_enough_and_the_others_say_how_to_install():
    said = python("""
        import sys
        sys.modules.update(dict.fromkeys(["numba", "cupy", "IPython", "ipywidgets", "bokeh"]))
        import kinase_nb as kn
        print(kn.backends.available(), kn.rate_sweep(range(10, 101, 10), 10).r2["cap"] > 0.999)
        for name in "numba", "cupy":
            try:
                kn.cascade([1], backend=name)
            except kn.BackendUnavailableError as error:
                print(error)
    """).splitlines()
    assert said[0] == "['numpy'] True"
    assert "pip install numba" in said[1]
    assert 'pip install "cupy-cuda13x[ctk]"' in said[2]


@pytest.fixture
def pick(monkeypatch):
    """What "auto" picks, in a process that has run nothing yet and has no GPU."""
    monkeypatch.delenv("KINASE_NB_BACKEND", raising=False)
    monkeypatch.setattr(choice, "_started", set())
    monkeypatch.setattr(choice, "_seconds_at_stake", choice.defaultdict(float))
    monkeypatch.setattr(choice, "_installed", lambda name: name == "numba")

    def pick(steps, lanes):
        job = choice.Job("", cascade_kernel, np.dtype(float), steps, lanes, 15, 32 * steps * lanes)
        return choice.choose("auto", job).name

    return pick


def test_auto_starts_the_compiler_only_when_it_pays(pick):
    assert {pick(200, 100) for _ in range(1000)} == {"numpy"}
    middling = [pick(200, 10_000) for _ in range(6)]
    assert (middling[0], middling[-1]) == ("numpy", "numba")
    assert pick(200, 100) == "numba"  # ready now
    assert pick(200, 1) == "numpy"  # other code, not yet compiled
    assert pick(10**7, 1) == "numba"


def test_a_small_job_starts_it_in_the_end(pick):
    assert [pick(200, 100) for _ in range(10_000)][-1] == "numba"


def test_sliders_never_start_it(pick):
    with kn.backends.without_waiting():
        assert pick(10**7, 1) == "numpy"


def test_the_environment_can_set_what_auto_means(pick, monkeypatch):
    monkeypatch.setenv("KINASE_NB_BACKEND", "numba")
    assert pick(1, 1) == "numba"
    monkeypatch.setenv("KINASE_NB_BACKEND", "fast")
    with pytest.raises(ValueError, match="KINASE_NB_BACKEND must be one of"):
        pick(1, 1)


def test_the_thread_count_changes_no_bit():
    code = """
        import hashlib, kinase_nb as kn
        spikes = kn.spike_trains([40] * 3001, 300, generator="regular", backend="numba")
        arrays = spikes, kn.credit(spikes[:, :9], spikes, backend="numba").cad
        arrays += (kn.rate_sweep(range(10, 80, 10), 3, backend="numba").gram,)
        print([hashlib.sha256(x).hexdigest() for x in arrays])
    """
    assert len({python(code, NUMBA_NUM_THREADS=str(n)) for n in (1, 2, 5)}) == 1


def test_calls_from_several_threads(backend):
    signals = np.random.default_rng(0).random((4, 100, 3000))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda x: kn.cascade(x, backend=backend).cad, signals))
    assert_array_equal(together, [kn.cascade(x, backend=backend).cad for x in signals])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_numba_works_after_a_fork():
    assert (
        python("""
        import multiprocessing, numpy as np, kinase_nb as kn
        def work(_):
            return kn.cascade(np.ones((100, 3000)), backend="numba").cad.sum()
        before = work(0)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map_async(work, [0]).get(60) == [before])
    """)
        == "True"
    )


def test_an_edited_equation_is_not_hidden_by_the_compilers_cache(tmp_path):
    shutil.copytree(
        ROOT / "kinase_nb", tmp_path / "kinase_nb", ignore=shutil.ignore_patterns("__pycache__")
    )
    code = "import kinase_nb as kn; print(kn.cascade([8.0], backend='numba').cam[0])"
    cache = tmp_path / "cache"
    for _ in range(2):
        assert python(code, tmp_path, NUMBA_CACHE_DIR=str(cache)) == "4.0"
        assert len(list(cache.rglob("*.nbc"))) == 1  # the second process reuses it
    equation = tmp_path / "kinase_nb/equations/temporal.py"
    equation.write_text(equation.read_text().replace("/ tau", "/ (2 * tau)"))
    assert python(code, tmp_path, NUMBA_CACHE_DIR=str(cache)) == "2.0"


def test_numba_leaves_the_callers_arithmetic_alone():
    import numba

    kn.cascade(np.ones((9, 9)), backend="numba")
    assert np.float32(1e-38) / np.float32(100) > 0  # denormal numbers are on again
    own = numba.njit(lambda x, y: -x[1, 2] + y[()] * 2)
    assert own(np.arange(6.0).reshape(2, 3), np.array(1.0)) == -3


def test_long_work_reports_progress_and_can_be_stopped(backend, monkeypatch):
    monkeypatch.setattr(kn.backends.load(backend), "piece_bytes", 30_000)
    shares = []

    def stop_half_way(share):
        shares.append(share)
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        kn.rate_sweep([20, 60], 2, backend=backend, progress=stop_half_way)
    assert 0 < shares[0] < 0.5 < shares[-1] < 1
    assert kn.rate_sweep([20, 60], 2, backend=backend, progress=False).trials == 32


@pytest.mark.parametrize(("progress", "shown"), [(True, True), (False, False)])
def test_the_bar_appears_after_a_second(progress, shown, capsys):
    import time

    from kinase_nb.progress import pieces

    for piece in pieces(3, 1, progress, "Working"):
        time.sleep(1.1 if piece.start == 0 else 0)
    assert ("Working:  33%" in capsys.readouterr().err) == shown


def test_the_cupy_path_on_a_mock_gpu():
    command = [sys.executable, "-m", "pytest", "-p", "tests.mock_gpu", "tests/test_gpu.py"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "skipped" not in done.stdout
