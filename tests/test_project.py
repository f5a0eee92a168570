"""The shape of the project: its layers, its docs' examples, and how results print."""

import ast
import doctest
import re
from pathlib import Path

import pytest

import kinase_nb as kn
from kinase_nb import widgets

ROOT = Path(__file__).parents[1]
LAYERS = ["equations", "backends", "models", "data", "recordings", "network", "online", "rules"]
LAYERS += ["protocols", "sweeps", "experiments", "widgets"]
UI = {"IPython", "anywidget", "bokeh", "ipywidgets", "jupyterlab", "matplotlib", "traitlets"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_run_one_way(layer):
    used = {name for path in (ROOT / "kinase_nb" / layer).glob("*.py") for name in imports(path)}
    above = tuple(f"kinase_nb.{later}" for later in LAYERS[LAYERS.index(layer) + 1 :])
    assert used
    assert not [name for name in used if name.startswith(above) or name.split(".")[0] in UI]


@pytest.mark.parametrize(
    "page",
    ["README.md", *(f"docs/{x}.md" for x in ("reference", "network", "rules", "data", "sweeps"))],
)
def test_the_examples_in_the_docs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / page).read_text("utf-8").replace("```\n", "\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert tried
    assert not failed


def test_the_reference_names_everything_public():
    text = "".join(
        (ROOT / f"docs/{page}.md").read_text("utf-8") for page in ("reference", "rules", "data")
    )
    names = [*kn.__all__, *kn.experiments.__all__, *kn.equations.__all__, *widgets.__all__]
    names += [*kn.rules.__all__, *kn.protocols.__all__]
    assert [name for name in names if name not in text] == []


def test_the_benchmarks_time_every_public_function():
    from benchmarks.cases import CASES

    timed = {part for label in CASES for part in re.split("[.,]", label)}
    constants = {"axon_bin_weights", "Layer", "Path", "Patterns"}
    names = [x for x in kn.__all__ if callable(getattr(kn, x))] + kn.rules.__all__
    assert {x for x in names if not x.endswith(("Params", "Error"))} - constants - timed == set()


def test_the_network_page_names_every_setting():
    text = (ROOT / "docs/network.md").read_text("utf-8")
    names = [*vars(kn.NetworkParams()), *kn.tasks.__all__]
    assert [name for name in names if name not in text] == []


def test_results_print_as_a_short_table():
    result = kn.temporal_derivative()
    assert repr(result).splitlines()[::4] == [
        "TemporalDerivative",
        "  .dwt     fast − slow at the last step: 6.466",
    ]
    assert "200 values, 50 to 80</td>" in result._repr_html_()
