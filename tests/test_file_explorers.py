"""The explorers that take a reader's files."""

import asyncio
import json
from io import BytesIO
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import kinase_nb as kn
from kinase_nb import widgets
from kinase_nb.widgets.upload import Upload
from tests.explorers import stops
from tests.test_explorers import check


def upload(button, **files):
    """As upload.js does. Returns the last answer."""
    with mock.patch.object(button, "send") as send:
        button._receive(None, {"start": sum(map(len, files.values()))}, [])
        for name, content in files.items():
            for part in (content[:5], content[5:]):
                button._receive(None, {"name": name}, [part])
        button._receive(None, {"done": True}, [])
    return send.call_args.args[0]


def downloaded(explorer, label):
    with mock.patch.object(explorer.pane, "send") as send:
        explorer.buttons[label].click()
    return BytesIO(send.call_args.args[1][0]) if send.called else None


def test_an_upload_stays_in_its_folder_and_replaces_the_last():
    button = Upload("")
    assert upload(button, **{"../../a.csv": b"0123456789"})
    first = Path(button.box.value)
    assert (first.name, first.parent.name, first.read_bytes()) == (
        "a.csv",
        "your files",
        b"0123456789",
    )
    upload(button, a=b"1", b=b"2")
    assert sorted(x.name for x in Path(button.box.value).iterdir()) == ["a", "b"]
    assert not first.parent.exists()
    button.on_error = mock.Mock()
    button._receive(None, {"start": 3e9}, [])
    assert "the limit is 2 GB" in button.on_error.call_args.args[0]


def test_an_app_reads_no_file_of_the_server(monkeypatch):
    monkeypatch.setenv("SERVER_SOFTWARE", "voila/0.5")
    explorer = widgets.spike_file()
    explorer.set(path=__file__)
    assert "must be uploaded" in explorer.error
    upload(explorer._upload, **{"s.csv": b"time_ms\n5\n"})
    assert explorer.result.n_spikes == 1


def test_the_explorers_follow_the_open_recording(tmp_path):
    (tmp_path / "one.txt").write_text("0.1\n0.25\n3.5\n")
    many = kn.Spikes.from_counts(kn.spike_trains([10] * 230, 3500))
    many.to_frame().to_csv(tmp_path / "many.csv", index=False)

    async def use():
        source = widgets.spike_file()
        pairs, rules = widgets.plasticity(source), widgets.compare_rules(source)
        assert "cue A → rise" in pairs.readout
        pairs.panels[0].on_tap(3.2, 0.9)
        assert "cue B → fall: Δw = -" in pairs.readout
        assert pairs.task is None  # picking a pair runs nothing again

        for name, unit, size in (("one.txt", "s", 1), ("many.csv", "", 230)):
            source.set(path=str(tmp_path / name), time_unit=unit)
            assert downloaded(pairs, "Download CSV") is None  # it would be of the last recording
            await asyncio.gather(pairs.task, rules.task)
            for explorer in (source, pairs, rules):
                check(explorer)
                explorer._repr_mimebundle_()
            with np.load(downloaded(pairs, "Download NPZ")) as saved:
                assert saved["dw"].shape == (size, size)
                assert json.loads(str(saved["settings"]))["source"] == name
            assert len(pd.read_csv(downloaded(rules, "Download CSV"), comment="#")) == size**2
        assert "The 200 units with the largest changes are drawn" in pairs.readout
        assert eval(pairs.code, {"kn": kn}).dw.equals(pairs.result.dw)

        pairs.set(surrogates=0)
        pairs.reset()
        await pairs.task
        assert pairs.result.p.shape == (230, 230)
        for key in ("position", "seconds"):
            for value in stops(source.controls[key]):
                source.set(**{key: value})
                check(source)

    asyncio.run(use())


def test_a_time_unit_is_not_carried_over_to_the_next_file():
    explorer = widgets.spike_file()
    explorer.set(time_unit="s")
    upload(explorer._upload, a=b"1.5\n2.5\n")
    assert explorer.result.times_ms.tolist() == [1500, 2500]
    upload(explorer._upload, b=b"1.5\n")
    assert "Give time_unit=" in explorer.error


def test_every_protocol_and_a_table_of_results(tmp_path):
    explorer = widgets.protocol_predictions()
    assert explorer.data["hebb misses"]["change"].tolist() == [-0.27, 0.09]
    for name in stops(explorer.controls["protocol"]):
        explorer.set(protocol=name)
        check(explorer)
    (tmp_path / "t.csv").write_text("interval_ms,change\n200,0.5\n900,-0.1\n")
    explorer.set(file=str(tmp_path / "t.csv"))
    assert explorer.data["kinase misses"]["change"].tolist() == [0.5]
    assert explorer.pane.frame["names"] == {"conditions": ["200", "900"]}


def test_the_designer_shows_what_the_notebook_says():
    explorer = widgets.protocol_designer()
    curve = explorer.data["kinase"]
    assert 30 < np.interp(0, curve["mean"], curve["second_hz"]) < 45
    explorer.buttons["Learn late"].click()
    assert (explorer.data["kinase"]["mean"] < 0).all()


@pytest.mark.parametrize(("target", "said"), [("", "100.0% right"), ("a", "only once")])
def test_a_table_of_ones_own_is_classified(tmp_path, target, said):
    a = np.r_[0:1:12j, 3:4:12j]
    pd.DataFrame({"a": a, "kind": np.where(a > 2, "$big$", "small")}).to_csv(
        tmp_path / "t.csv", index=False
    )
    with mock.patch.object(kn.KinaseClassifier.__init__, "__defaults__", ((32,),)):
        runner = widgets.classify_table()

        async def use():
            runner.set(file=str(tmp_path / "t.csv"), target=target)
            runner.run()
            await runner.task

        asyncio.run(use())
    assert said in (runner.error or runner.readout)
