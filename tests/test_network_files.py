"""Saving and loading."""

import io
import json
import zipfile
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import kinase_nb as kn
from tests.nets import DATA, assert_same, awkward, contents
from tests.test_network import EVERYTHING


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "net.npz"
    net = kn.Network.for_patterns(kn.tasks.xor(), hidden=5)
    net.train(kn.tasks.xor(), 2)
    net.save(path)
    return path


def rewritten(path, name, change):
    copy = path.with_name("changed.npz")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(copy, "w") as new:
        for entry in old.namelist():
            content = change(old.read(entry)) if entry == name else old.read(entry)
            if content is not None:
                new.writestr(entry, content)
    return copy


def header(**changes):
    return lambda text: json.dumps(json.loads(text) | changes)


def array(values):
    file = io.BytesIO()
    np.save(file, values)
    return lambda _: file.getvalue()


@pytest.mark.parametrize("options", [{}, EVERYTHING, {"credit": "exact"}])
@pytest.mark.parametrize("cycles", [0, 1677, 2000])
def test_training_resumes_exactly(tmp_path, options, cycles):
    net, task = awkward(seed=2**64 - 1, **options)
    net.step(task, cycles=cycles)
    net.save(tmp_path / "no suffix")
    loaded = kn.Network.load(str(tmp_path / "no suffix"))
    assert (loaded.params, loaded.layers, loaded.diagnose()) == (
        net.params,
        net.layers,
        net.diagnose(),
    )
    assert_array_equal(loaded.paths["HToH"].connectivity, net.paths["HToH"].connectivity)
    assert net.train(task, 3).equals(loaded.train(task, 3))
    assert_same(net, loaded)


def test_codings_and_numpy_numbers_are_kept(tmp_path):
    x = np.random.default_rng(0).normal(size=(9, 53))
    task = kn.Patterns({"few / ü": x[:, :3], "many.of": x[:, 3:]}, x[:, 0] > 0)
    net = kn.Network.for_patterns(
        task, np.int64(20), np.int64(3), lrate=np.float32(0.1), swt=np.True_
    )
    net.train(task, 2)
    net.save(tmp_path / "net")
    assert_array_equal(
        kn.Network.load(tmp_path / "net").predict(task)["Output"], net.predict(task)["Output"]
    )


def test_a_file_moves_between_back_ends(tmp_path, backend):
    net, task = awkward(backend)
    net.step(task, cycles=33)
    net.save(tmp_path / "net")
    assert_same(net, kn.Network.load(tmp_path / "net"))


def test_a_file_of_format_1_opens_whole():
    path = DATA / "network_format_1.npz"
    net = kn.Network.load(path)
    assert (net.cycle, len(net.history), net.params.trace_tau) == (1677, 4, 2)
    held = contents(net) | {"epoch_sums": net._core.epoch_sums}
    with np.load(path, allow_pickle=False) as file:
        for name in set(file) - {"network.json"}:
            assert_array_equal(held[name], file[name])
    assert len(net.train(kn.tasks.xor(), 1)) == 1


@pytest.mark.parametrize("failure", [OSError("disk full"), KeyboardInterrupt()])
def test_a_failed_save_keeps_the_old_file(tmp_path, failure):
    path = tmp_path / "net"
    path.write_text("precious")
    with mock.patch("os.fsync", side_effect=failure), pytest.raises(type(failure)):
        kn.Network.ra25().save(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "precious")


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("network.json", header(version=2), "format version 2; upgrade"),
        ("network.json", header(format="other"), "format must be"),
        ("network.json", header(layers=5), "not iterable"),
        ("network.json", header(epochs=10**12), "history is (2, 4)"),
        ("network.json", lambda _: None, "network.json"),
        ("network.json", lambda _: "{}", "format is missing"),
        ("path0.Wt.npy", lambda _: None, "path0.Wt.npy"),
        ("path0.Wt.npy", lambda old: old[:-4], "path0.Wt has the wrong length"),
        ("path0.Wt.npy", array(np.zeros(3, np.float32)), "path0.Wt is (3,)"),
        ("path0.Wt.npy", array(np.full((12, 5), None)), "of object"),
        ("path0.Wt.npy", array(np.full((12, 5), np.nan, np.float32)), "path0.Wt[0, 0] must be"),
    ],
)
def test_a_wrong_file_is_explained(saved, name, change, words):
    with pytest.raises(ValueError, match=r"changed\.npz") as error:
        kn.Network.load(rewritten(saved, name, change))
    assert words in str(error.value)


def test_a_file_that_describes_too_large_a_network_is_refused_at_once(saved):
    def huge(text):
        return text.replace(b'"shape": [5]', b'"shape": [16000000]').replace(
            b'"batch": 1', b'"batch": 999'
        )

    with pytest.raises(MemoryError, match="GB is free"):
        kn.Network.load(rewritten(saved, "network.json", huge))


@settings(max_examples=200)
@given(st.floats(0, 1, exclude_max=True), st.integers(0, 255))
def test_damage_is_noticed_or_harmless(saved, place, bits):
    content, damaged = bytearray(saved.read_bytes()), saved.with_name("damaged")
    place = int(place * len(content))
    content[place] ^= bits
    damaged.write_bytes(content if bits else content[:place])
    try:
        net = kn.Network.load(damaged)
    except ValueError as error:
        assert "is damaged" in str(error)  # noqa: PT017
    else:
        assert_same(net, kn.Network.load(saved))
