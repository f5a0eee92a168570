"""Pattern tables, the classifier, and Axon's weight files."""

import gzip
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.utils.estimator_checks import check_estimator

import kinase_nb as kn
from kinase_nb.network.wts import _listed
from tests import nets, shared

CLEAN = "name,Length,width,ok,kind\nx,5.5,1,TRUE,b\ny,4.25,2,false,a\nz,6,3,true,b\n"
EMERGENT = (
    "_H:\t$Name\t%In[2:0,0]<2:2,2>\t%In[2:1,0]\t%In[2:0,1]\t%In[2:1,1]\t|Output[1:0]<1:2>\t|Output[1:1]\t#F\n"
    '_D:\t"a b"\t1\t0.5\t0\t0\t1\t0\t6\n_D:\tc\t0\t0\t1\t0\t0\t1\t2\n'
)


def listed(task):
    return {name: x.tolist() for name, x in {**task.inputs, **task.targets}.items()}


@pytest.fixture
def read(tmp_path):
    def read(text, *args, **how):
        (tmp_path / "t.csv").write_text(text, "utf-8")
        return kn.read_patterns(tmp_path / "t.csv", *args, **how)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffFlowers 2026\n\n"
        + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\n;;\n"),
        None,
    ],
)
def test_plain_tables(read, tmp_path, text):
    if text is None:
        pd.DataFrame([x.split(",") for x in ["Title,,,,", *CLEAN.split()]]).to_excel(
            tmp_path / "t.xlsx", header=False, index=False
        )
        task = kn.read_patterns(tmp_path / "t.xlsx", ["length", "ok"], ["kind"])
    else:
        task = read(text, inputs=["length", "ok"], targets=["kind"])
    assert listed(task) == {
        "length": [5.5, 4.25, 6],
        "ok": [1, 0, 1],
        "kind": [[0, 1], [1, 0], [0, 1]],
    }
    assert task[1:].labels == {"kind": ["a", "b"]}


def test_groups_defaults_and_numbered_classes(read):
    assert listed(read(CLEAN, targets="kind"))["Input"] == [[5.5, 1, 1], [4.25, 2, 0], [6, 3, 1]]
    task = read(CLEAN, {"Size": ["*th"]}, ["width"], classes=["width"])
    assert listed(task) == {"Size": [5.5, 4.25, 6], "width": np.eye(3).tolist()}
    assert listed(read("1,2,0\n3,4,1\n", targets=[2])) == {"Input": [[1, 2], [3, 4]], "2": [0, 1]}


def test_emergent_tensors_fill_by_position(read):
    wanted = {"In": [[[1, 0.5], [0, 0]], [[0, 0], [1, 0]]], "F": [6, 2], "Output": [[1, 0], [0, 1]]}
    assert listed(read(EMERGENT, ["In", "F"], ["Output"])) == wanted


@pytest.mark.parametrize(
    ("text", "inputs", "message"),
    [
        (CLEAN, ["lenght"], "no column of t.csv named 'lenght'. Did you mean 'Length'"),
        (CLEAN.replace("4.25", "n/a"), ["length"], "line 3 of t.csv, column 'Length' holds 'n/a'"),
        (CLEAN.replace("4.25", ""), ["length"], "line 3 of t.csv, column 'Length' is empty"),
        (CLEAN.replace(",a", ",NA"), ["kind"], "line 3 .* holds 'NA'"),
        (CLEAN.replace(",a", ",B"), ["kind"], "has both '.' and '.'"),
        (CLEAN + "Total,15.75,6,,\n", ["width"], "is a 'Total', not data"),
        (CLEAN.replace("ok", "width"), ["width"], "2 columns named 'width'"),
        (EMERGENT.replace("<2:2,2>", "<2:9999,99999>"), ["In"], "has 4 columns, but its header"),
        (EMERGENT[:-6], ["In", "F"], "line 3 of t.csv, column '#F' is empty"),
    ],
)
def test_faults_are_named(read, text, inputs, message):
    with pytest.raises(ValueError, match=message):
        read(text, inputs)


def test_workbooks_with_several_sheets_or_errors(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name, value in (("good", 2), ("bad", "#DIV/0!")):
            pd.DataFrame({"a": [1, value]}).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(ValueError, match=r"sheets \['good', 'bad'\]"):
        kn.read_patterns(tmp_path / "t.xlsx")
    assert listed(kn.read_patterns(tmp_path / "t.xlsx", sheet="good")) == {"Input": [1, 2]}
    with pytest.raises(ValueError, match=r"line 3 .* holds '#ERROR!'"):
        kn.read_patterns(tmp_path / "t.xlsx", sheet="bad")


@shared.needed
@pytest.mark.parametrize(
    ("name", "column", "shape", "total", "first"),
    [
        ("random_5x5_25", "Input", (25, 5, 5), 150, [0, 12, 13, 14, 17, 20]),
        ("pat_assoc_hard", "Output", (4, 1, 2), 4, [0]),
        ("lines_5x5x2", "Input", (45, 5, 5), 425, [0, 1, 5, 6, 10, 11]),
        ("hip_train_ab", "ECout", (10, 6, 2, 3, 4), 360, [3, 6, 8, 15, 16, 21]),
        ("stroop_train", "PFC", (4, 1, 2), 4, [1]),
        ("stroop_train", "Freq", (4,), 16, [0]),
    ],
)
def test_real_tables(name, column, shape, total, first):
    values = kn.read_patterns(shared.FOLDER / f"patterns/{name}.tsv", [column]).inputs[column]
    assert (values.shape, values.sum(), np.flatnonzero(values[0])[:6].tolist()) == (
        shape,
        total,
        first,
    )


@pytest.mark.parametrize(("name", "seeds"), [("iris", 4), ("wine", 3), ("digits", 2)])
def test_the_classifier_on_held_out_rows(name, seeds):
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    scores = []
    for seed in range(seeds):
        a, b, c, d = train_test_split(x, y, stratify=y, random_state=seed)
        scores.append(kn.KinaseClassifier(random_state=seed, progress=False).fit(a, c).score(b, d))
    assert np.mean(scores) >= 0.93


def test_the_classifier_is_a_scikit_learn_estimator():
    check_estimator(kn.KinaseClassifier(32, epochs=3, progress=False), on_skip=None)
    x, y = pd.DataFrame({"a": [0.0, 1, 0.1, 0.9]}), ["low", "high", "low", "high"]
    fitted = pickle.loads(
        pickle.dumps(kn.KinaseClassifier(64, epochs=60, random_state=0).fit(x, y))
    )
    assert fitted.predict(x).tolist() == y


@pytest.mark.parametrize("name", ["w.wts", "w.wts.gz"])
def test_weights_carry_a_network_over(tmp_path, name):
    task, net, other = kn.tasks.ra25(), kn.Network.ra25(0), kn.Network.ra25(1)
    net.train(task, epochs=5, progress=False)
    net.save_weights(tmp_path / name)
    other.load_weights(tmp_path / name)
    assert np.array_equal(other.predict(task)["Output"], net.predict(task)["Output"])
    for variable in ("Hidden2ToHidden1.Wt", "InputToHidden1.SWt", "Hidden1.TrgAvg"):
        assert np.array_equal(other[variable], net[variable])
    np.testing.assert_allclose(other["InputToHidden1.LWt"], net["InputToHidden1.LWt"], atol=1e-4)

    text = (tmp_path / name).read_bytes()
    hidden = json.loads(gzip.decompress(text) if name.endswith("gz") else text)["Layers"][1]
    # Axon matches a layer's paths by their order.
    assert [path["From"] for path in hidden["Paths"]] == ["Input", "Hidden2"]
    row = hidden["Paths"][0]["Rs"][7]
    assert (row["Ri"], row["N"], row["Si"]) == (7, 25, list(range(25)))
    assert np.array_equal(np.float32(row["Wt"]), net["InputToHidden1.Wt"][:, 7])
    assert np.array_equal(np.float32(row["Wt1"]), net["InputToHidden1.SWt"][:, 7])


def small(a=4, b=3, name="B", back=False, connectivity=1.0, seed=0):
    layers = [kn.Layer("A", a, "input"), kn.Layer(name, b)]
    paths = [kn.Path("A", name, connectivity=connectivity), *[kn.Path(name, name)] * back]
    return kn.Network(layers, paths, seed=seed)


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"name": "C"}, "only the network has the layer 'C'; only the file has the layer 'B'"),
        ({"back": True}, "only the network has the path 'BToB'"),
        ({"b": 5}, "layer 'B' has 3 units in the file, and 5 in the network"),
        ({"connectivity": 0.5}, "path 'AToB' joins other pairs"),
    ],
)
def test_a_network_that_does_not_match_is_left_as_it_was(tmp_path, how, message):
    small(seed=1).save_weights(tmp_path / "w.wts")
    net = small(**how)
    before = nets.contents(net)
    with pytest.raises(ValueError, match=message):
        net.load_weights(tmp_path / "w.wts")
    np.testing.assert_equal(nets.contents(net), before)


def test_a_sparse_path_and_a_file_in_the_older_style(tmp_path):
    rows = [
        {"Ri": 1, "N": 1, "Si": [2], "Wt": [1.5]},
        {"Ri": 0, "N": 2, "Si": [1, 0], "Wt": [0, 0.25]},
    ]
    layers = [{"Layer": "A", "Prjns": None}, {"Layer": "B", "Prjns": [{"From": "A", "Rs": rows}]}]
    (tmp_path / "w.wts").write_text(json.dumps({"Network": "old", "Layers": layers}))
    weights = kn.read_weights(tmp_path / "w.wts")
    net = small(b=2, connectivity=weights.paths["AToB"].mask(4))
    net.load_weights(weights)
    assert net["AToB.Wt"].tolist() == [[0.25, 0], [0, 0], [0, 1.5], [0, 0]]
    with pytest.raises(
        ValueError, match="to 2 of 'B' in the file, but the network's layers have 4 and 3"
    ):
        small().load_weights(weights)


@given(st.integers(0, 700), st.binary(max_size=2), st.booleans())
def test_a_damaged_weight_file_gives_a_clear_error_or_loads(tmp_path_factory, at, junk, cut):
    path = tmp_path_factory.mktemp("weights") / "w.wts"
    small().save_weights(path)
    text = path.read_bytes()
    path.write_bytes(text[:at] + junk + (b"" if cut else text[at + 1 :]))
    net, message = small(seed=1), "w.wts is damaged"
    try:
        net.load_weights(path)
    except ValueError as error:
        message = str(error)
    assert any(word in message for word in ("w.wts is damaged", "layer", "path"))
    assert np.isfinite(net["AToB.LWt"]).all()


@given(st.lists(st.floats(-1e9, 1e9, width=32), min_size=50))
def test_a_weight_is_written_with_its_own_few_digits(numbers):
    values = np.array(numbers, np.float32)
    assert _listed(values) == [float(str(x)) for x in values]


@shared.needed
@pytest.mark.parametrize(
    ("name", "layers", "paths", "synapses", "total"),
    [
        ("pcore_good.wts.gz", 12, 25, 13075, 9060.0141),
        ("priming_trained.wts", 3, 3, 2700, 1307.0438),
    ],
)
def test_real_weights_read_and_write_back_whole(tmp_path, name, layers, paths, synapses, total):
    source = shared.FOLDER / "weights" / name
    weights = kn.read_weights(source)
    wt = np.concatenate([path.wt for path in weights.paths.values()])
    assert (len(weights.layers), len(weights.paths), len(wt)) == (layers, paths, synapses)
    assert wt.sum(dtype=float) == pytest.approx(total, abs=1e-3)
    weights.save(tmp_path / "w.wts")
    text = gzip.decompress(source.read_bytes()) if name.endswith("gz") else source.read_bytes()
    assert json.loads((tmp_path / "w.wts").read_text()) == json.loads(text)


@shared.needed
def test_leabra_weights_load_into_a_network():
    layers = [
        kn.Layer("Input", 25, "input"),
        kn.Layer("Hidden", 36),
        kn.Layer("Output", 25, "target"),
    ]
    ends = ("Input", "Hidden"), ("Hidden", "Output"), ("Output", "Hidden")
    net = kn.Network(layers, [kn.Path(*pair) for pair in ends])
    net.load_weights(shared.FOLDER / "weights/priming_trained.wts")
    assert net["OutputToHidden.Wt"].sum() == pytest.approx(437.4035, abs=1e-3)
    assert net["InputToHidden.Wt"][:2, 0] == pytest.approx([0.5473, 0.2514])
