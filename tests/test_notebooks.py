"""What nbval cannot see. It runs the notebooks themselves."""

import json
import os
import shutil
import subprocess
import sys
from itertools import takewhile

import pytest

from tests.lab import NOTEBOOKS, explorer_cells

PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))


def nbval(*paths, **environment):
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", *map(str, paths)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_saved_with_outputs_and_pictures_but_no_widget_state(path):
    notebook = json.loads(path.read_text("utf-8"))
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    assert not [out for cell in code for out in cell["outputs"] if out.get("name") == "stderr"]
    assert explorer_cells(path)
    for number in explorer_cells(path):
        assert "image/png" in notebook["cells"][number]["outputs"][0]["data"]
    assert "widgets" not in notebook["metadata"]
    assert path.stat().st_size < 80_000 + 35_000 * len(explorer_cells(path))


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_a_web_page_has_the_pictures(path):
    from nbconvert import HTMLExporter

    page, _ = HTMLExporter(embed_images=True).from_filename(path)
    assert page.count('src="data:image/png') == len(explorer_cells(path))
    assert 'src="figures/' not in page


def shortened(path, folder, backend):
    """A copy with no long training runs, which have no digest.

    It ends before the first network, which is slow on NumPy and on a plain CPU.
    """
    notebook = json.loads(path.read_text("utf-8"))
    names = "compare(", "feedback_demo", "hebbian_share", "classify_table", "learning_map", "device"
    long = tuple(f"widgets.{name}" for name in names)
    cells = (cell for cell in notebook["cells"] if not cell["source"][0].startswith(long))
    if backend == "numpy" or not os.environ.get("KINASE_NB_TEST_SLOW"):
        cells = takewhile(lambda cell: "network" not in cell["metadata"].get("tags", []), cells)
    (folder / path.name).write_text(json.dumps(notebook | {"cells": list(cells)}), "utf-8")
    return folder / path.name


def test_the_outputs_hold_on_every_back_end_and_another_cpu(backend, tmp_path):
    paths = [shortened(path, tmp_path, backend) for path in PATHS]
    paths = [path for path in paths if explorer_cells(path)]
    # Baseline x86-64 or ARM code for Numba, and no AVX-512 for NumPy.
    plain_cpu = {"NUMBA_CPU_NAME": "generic", "NPY_DISABLE_CPU_FEATURES": "X86_V4"}
    done = nbval(*paths, KINASE_NB_BACKEND=backend, **plain_cpu)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("03_kinase_algorithm", "cad_tau: float = 40", "cad_tau: float = 41"),
        ("00_start_here", "casyn_tau: float = 30", "casyn_tau: float = 30.1"),
    ],
)
def test_a_changed_time_constant_fails_nbval(tmp_path, name, old, new):
    package = shutil.copytree(NOTEBOOKS.parent / "kinase_nb", tmp_path / "kinase_nb")
    params = package / "params.py"
    params.write_text(params.read_text("utf-8").replace(old, new), "utf-8")
    done = nbval(
        shortened(NOTEBOOKS / f"{name}.ipynb", tmp_path, "numpy"),
        PYTHONPATH=str(tmp_path),
        KINASE_NB_BACKEND="numpy",
    )
    assert "mismatch 'text/plain'" in done.stdout
    assert done.returncode == 1
