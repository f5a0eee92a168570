"""Spikes from files as people save them, and from other libraries' objects."""

import gzip
from decimal import Decimal

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kinase_nb as kn
from tests import shared

WANTED = {1: [12.5, 12.75, 2200.0], 2: [1001.0, 4000.5], 10: [3400.125]}
ROWS = [(1, 12.5), (2, 1001), (1, 2200), (10, 3400.125), (1, 12.75), (2, 4000.5)]


def trains(spikes):
    return {unit: spikes.train(unit).round(10).tolist() for unit in spikes.units}


def lines(form, scale=1, comma=False):
    numbers = ((unit, str(Decimal(ms) / scale)) for unit, ms in ROWS)
    return "".join(
        form.format(u=u, t=t.replace(".", ",") if comma else t) + "\n" for u, t in numbers
    )


@pytest.fixture
def read(tmp_path):
    def read(text, *args, name="s.csv", **how):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return kn.read_spikes(tmp_path / name, *args, **how)

    return read


SAME = {
    "clean": "unit,time_ms\n" + lines("{u},{t}"),
    "time first, seconds": "Time (s),Neuron ID\n" + lines("{t},{u}", 1000),
    "semicolons": "\ufeffUNIT;TIME_MS\r\n" + lines("{u};{t}\r", comma=True),
    "spaces and commas": "id t [ms]\n" + lines("  {u}   {t}", comma=True),
    "quoted": '"unit","time_ms"\n' + lines('"{u}","{t}"', comma=True),
    "title and gaps": "Recording 3, mouse B\n\nRate,30000,Hz\nunit,time_ms\n,\n"
    + lines("{u},{t}\n,"),
    "title about time": "Spike times\nunit time_ms\n" + lines("{u} {t}"),
    "odd quote": '# a 5" probe\nunit,time_ms\n' + lines("{u},{t}"),
    "excel's hint": "sep=;\nunit;time_ms\n" + lines("{u};{t}"),
    "more columns": ",amp,cluster,note,spikeTimeMs\n" + lines("0,0.5,{u},,{t},"),
    "R": "unit time_ms\n" + "".join(f'"{n}" {u} {t}\n' for n, (u, t) in enumerate(ROWS, 1)),
    "numpy": "# unit time_ms\n" + "".join(f"{u:.18e} {t:.18e}\n" for u, t in ROWS),
    "joined": "sender\ttime_ms\n1\t12.5\n# NEST\nsender\ttime_ms\n" + lines("{u}\t{t}")[7:],
    "padded": "unit , time_ms\n" + lines("{u} , {t} "),
    "old Mac": ("unit|time_ms\n" + lines("{u}|{t}")).replace("\n", "\r"),
    "one channel each": "channel,unit,time_ms\n" + lines("{u}7,{u},{t}"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_as_a_clean_file(read, text):
    spikes = read(text)
    assert trains(spikes) == WANTED
    assert (spikes.units, spikes.n_spikes) == ([1, 2, 10], 6)
    assert spikes.times_ms.round(10).tolist() == sorted(t for _, t in ROWS)


@pytest.mark.parametrize(
    ("text", "how"),
    [
        (lines("{u},{t}"), {}),
        (lines("{t}\t{u}"), {}),
        ("My spikes\n" + lines("{t};{u}", comma=True), {}),
        ("a,b\n" + lines("{u},{t}"), {"time_column": "b"}),
        ("1 12.5 12.75 2200\n2 1001 4000.5\n\n10 3400.125\n", {"layout": "labelled rows"}),
    ],
)
def test_the_time_unit_is_asked_for(read, text, how):
    with pytest.raises(ValueError, match="Give time_unit="):
        read(text, **how)
    assert trains(read(text, "ms", **how)) == WANTED


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("0.5\n\n1.5\n0.25\n", {0: [0.25, 0.5, 1.5]}),
        ("time\n0,5\n1,25\n", {0: [0.5, 1.25]}),
        ("5 7 9 20\n", {0: [5, 7, 9, 20]}),
        ("0.5,1.5,2\n0.25\n3,4.5,5,6\n", {0: [0.5, 1.5, 2], 1: [0.25], 2: [3, 4.5, 5, 6]}),
        ("0,5 1,5 2\n0,25\n3 4,5 5 6\n", {0: [0.5, 1.5, 2], 1: [0.25], 2: [3, 4.5, 5, 6]}),
        ("1.5 2.5 nan\n0.5 3.5 4.5\n", {0: [1.5, 2.5], 1: [0.5, 3.5, 4.5]}),
        ("0.5 1.5 2.5\n0.75 1.75\n1.25\n", {0: [0.5, 1.5, 2.5], 1: [0.75, 1.75], 2: [1.25]}),
        ("0.5,0.25,0.1\n0.75,,0.2\n1.25,,\n", {0: [0.5, 0.75, 1.25], 1: [0.25], 2: [0.1, 0.2]}),
        ("b,1,2,3\na,0.5\nc\n", {"b": [1, 2, 3], "a": [0.5], "c": []}),
        ("7 0.5 0.75 2\n3 0.25 1 4 5\n", {7: [0.5, 0.75, 2], 3: [0.25, 1, 4, 5]}),
        ("007,1.5\n7,2.5\n1E5,3\n", {"1E5": [3], "007": [1.5], "7": [2.5]}),
        ("unit,t\n1.1,1\n1.10,2\n", {"1.1": [1], "1.10": [2]}),
        ("unit,t\nNA,1\nTrue,2\n#3,3\na #b,4\n", {"#3": [3], "NA": [1], "True": [2], "a #b": [4]}),
        ("u1,u2,u3\n1,2,3\n4,,5\n6,,\n", {"u1": [1, 4, 6], "u2": [2], "u3": [3, 5]}),
        ("c10,5\nc2,3\n", {"c2": [3], "c10": [5]}),
        ("unit,t\n9007199254740993,-1\n9007199254740992,2\n", {2**53: [2], 2**53 + 1: [-1]}),
    ],
)
def test_trains_and_names(read, text, wanted):
    spikes = read(text, "ms")
    assert trains(spikes) == wanted
    assert spikes.units == list(wanted)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no data"),
        ("unit,time\n", "no rows with numbers"),
        ("1,200\n2,300\n1,450\n", "both columns hold whole numbers.*time_column="),
        ("0.5 0.7\n0.6 0.2\n", "both columns hold fractions"),
        ("0.1 0.2 0.3\n0.4 0.5 0.6\n", "layout='rows' or 'columns'"),
        ("0 0.5 0.7\n1 1.5 1.6 1.9\n", "layout='rows' or 'labelled rows'"),
        ("1 0.5 7\n2 0.6 8\n1 0.7 3\n", "no column is named time"),
        ("unit\n1\n2\n", "no column is named time"),
        ("time,amplitude\n0.5,70\n0.7,71\n", "'amplitude' may be ids or measurements"),
        ("unit,time\n1,0.5\n2\n1,0.7\n", "line 3 of s.csv, column 'time' is empty"),
        ("1,0.5\n2\n1,0.7\n2,0.8\n", "line 2 of s.csv, column 2 is empty"),
        ("unit,time\n1,0.5\n,0.6\n", "line 3 of s.csv, column 'unit' is empty"),
        ("unit,time\n1,0.5\n2,NaN\n", "line 3 .* holds 'NaN'"),
        ("time,unit\n0.5,1\n#DIV/0!,2\n", "line 3 .* holds '#DIV/0!'"),
        ("unit,time\n1,0.5\n#2,0.6\n", "'#2' may be a unit, an error, or a row commented out"),
        ("unit,time\n1,0,5\n1,0,7\n", "has 3 cells.*decimal commas"),
        ("unit;time\n1;999\n1;1.200\n", "decimal point or a thousands mark"),
        ("0,5\n1\n1,5\n2\n", "line 2 of s.csv, column 2 is empty"),
        ("unit\ttime\n1\t1,200\n", "decimal comma or a thousands mark"),
        ("unit,time\na,0.5\nTotal,9\n", "is a 'Total', not data"),
        ("unit,time\na,0.5\nA,9\n", "has both '.' and '.'"),
        ("Run 3\n1 0.5\n2 0.6\n", "Line 1 of s.csv may be a title or data"),
        ("channel,unit,time\n1,1,0.5\n2,1,0.6\n", r"unit_column=\['channel', 'unit'\]"),
        ("trial,unit,time\n1,1,0.5\n1,1,0.9\n2,1,0.6\n", "times of one 'trial' overlap"),
        ("unit,time_ms\n1,0.5\n", "stated in ms, but time_unit='s'"),
        ("unit,time\n1,1700000000.5\n", "53.87 years from zero.*time_unit"),
        ("unit,time\n1,0.5\n".encode("utf-16"), 'not text in utf-8.*encoding=, such as "utf-16"'),
    ],
)
def test_what_is_wrong_or_unclear_is_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text, "s")


def test_the_answers_to_those_questions(read):
    assert trains(read("1,200\n2,300\n", "ms", time_column=1)) == {1: [200], 2: [300]}
    assert trains(read("1,5\n2,25\n", "ms", decimal=",")) == {0: [1.5, 2.25]}
    assert trains(read("t,amp\n1,5\n", "ms", unit_column=[])) == {0: [1]}
    both = read("ch,unit,t\n1,1,5\n2,1,6\n", "ms", unit_column=["ch", "unit"])
    assert trains(both) == {"1/1": [5], "2/1": [6]}
    assert read("unit,t\né,5\n".encode("utf-16"), "ms", encoding="utf-16").units == ["é"]
    assert read("unit,sample\n1,30030\n", sample_rate=30_000).times_ms == [1001]


def test_a_fault_far_down_a_long_file_is_found(read):
    body = "unit,time_ms\n" + "1,0.5\n" * 1000
    with pytest.raises(ValueError, match="line 1,002"):
        read(body + "1,x\n")
    assert read(body + "cell,7\n").units == ["1", "cell"]


def test_nest_gzip_excel_and_several_files(read, tmp_path):
    assert trains(read(lines("{u}\t{t}\t"), name="n.gdf")) == WANTED
    assert trains(read("7\t12\t\n", name="m.gdf")) == {7: [12]}
    assert trains(read(gzip.compress(SAME["clean"].encode()), name="s.csv.gz")) == WANTED
    pd.DataFrame(ROWS, columns=["Unit", "ms"]).to_excel(tmp_path / "s.xlsx", startrow=2, startcol=1)
    assert trains(kn.read_spikes(tmp_path / "s.xlsx")) == WANTED
    assert kn.read_spikes([tmp_path / "n.gdf", tmp_path / "m.gdf"]).units == [1, 2, 7, 10]
    with pytest.raises(ValueError, match="is damaged"):
        read(gzip.compress(SAME["clean"].encode())[:-12], name="s.csv.gz")


@given(st.lists(st.tuples(st.integers(0, 10**8), st.integers(-1, 1)), min_size=1, max_size=20))
def test_a_time_on_an_edge_lands_in_its_bin(tmp_path_factory, edges):
    """And one that is a microsecond off stays off."""
    path = tmp_path_factory.mktemp("edge") / "s.txt"
    exact = sorted(Decimal(1000 * ms + off) / 10**6 for ms, off in edges)
    path.write_text("\n".join(f"{x:f}" for x in exact))
    np.savetxt(path.with_name("long.txt"), np.array(exact, float))
    for source in (path, path.with_name("long.txt"), np.array(exact, float)):
        bins = np.floor(kn.read_spikes(source, "s").times_ms)
        assert bins.tolist() == [np.floor(x * 1000) for x in exact]


def test_float32_seconds_and_crowded_bins():
    seconds = (np.arange(5000) / 1000).astype(np.float32)
    assert np.array_equal(kn.read_spikes(seconds, "s").times_ms, np.arange(5000))
    assert kn.Spikes(np.full(70_000, 3.5)).counts().ravel().tolist() == [0, 0, 0, 70_000]


@pytest.fixture
def phy(tmp_path):
    units, ms = np.array(ROWS).T
    np.save(tmp_path / "spike_times.npy", (ms * 24).astype(np.uint64)[:, None])
    np.save(tmp_path / "spike_clusters.npy", units.astype(np.int32))
    np.save(tmp_path / "spike_templates.npy", np.zeros(6, int))
    program = f"open({str(tmp_path / 'ran')!r}, 'w')\ndat_path = 'C:\\Users\\x.bin'\n"
    (tmp_path / "params.py").write_text(program + "sample_rate = 24_000.  # Hz\n")
    return tmp_path


def test_phy(phy):
    assert trains(kn.read_spikes(phy)) == trains(kn.read_spikes(phy / "params.py")) == WANTED
    assert not (phy / "ran").exists()
    (phy / "params.py").write_text("sample_rate = 2 * 12000\n")
    with pytest.raises(ValueError, match="to a plain number"):
        kn.read_spikes(phy)
    (phy / "params.py").unlink()
    with pytest.raises(ValueError, match="Give sample_rate="):
        kn.read_spikes(phy)
    assert trains(kn.read_spikes(phy, sample_rate=24_000)) == WANTED
    np.save(phy / "spike_clusters.npy", np.zeros(5, int))
    with pytest.raises(ValueError, match=r"has 6 spikes, but spike_clusters.npy 5"):
        kn.read_spikes(phy)
    np.save(phy / "spike_clusters.npy", np.array([{}] * 6))
    with pytest.raises(ValueError, match="not a plain NumPy array"):
        kn.read_spikes(phy)


def test_nwb_as_pynwb_writes_it(tmp_path):
    pynwb = pytest.importorskip("pynwb")
    file, path = pynwb.NWBFile("", "id", pd.Timestamp(0, tz="UTC")), tmp_path / "s.nwb"
    for unit, ms in (WANTED | {4: []}).items():
        file.add_unit(id=unit, spike_times=np.array(ms) / 1000)
    with pynwb.NWBHDF5IO(path, "w") as io:
        io.write(file)
    assert trains(kn.read_spikes(path)) == WANTED | {4: []}
    with h5py.File(path, "r+") as saved:
        saved["units/spike_times_index"][0] = 99
    with pytest.raises(ValueError, match=r"spike_times_index in s.nwb does not fit"):
        kn.read_spikes(path)
    with h5py.File(path, "r+") as saved:
        del saved["units"]
        saved["units"] = h5py.ExternalLink("other.nwb", "units")
    with pytest.raises(ValueError, match="no units/spike_times of its own"):
        kn.read_spikes(path)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(ValueError, match="damaged, or is not an NWB file"):
        kn.read_spikes(path)


def test_arrays_and_frames():
    frame = pd.DataFrame(ROWS, columns=["unit", "time_ms"])
    waits = frame.assign(time=pd.to_timedelta(frame["time_ms"], "ms")).drop(columns="time_ms")
    for source in (
        frame,
        frame.set_index("unit"),
        frame.to_dict("list"),
        frame.to_records(False),
        waits,
    ):
        assert trains(kn.read_spikes(source)) == WANTED
    for source in (WANTED, ROWS, np.array(ROWS), np.array(ROWS)[:, ::-1]):
        assert trains(kn.read_spikes(source, "ms")) == WANTED
    assert trains(kn.read_spikes({"i": frame["unit"], "t": frame["time_ms"]}, "ms")) == WANTED
    assert trains(kn.Spikes(frame["time_ms"], frame["unit"])) == WANTED
    assert trains(kn.read_spikes([[1, 2], [3]], "s")) == {0: [1000, 2000], 1: [3000]}
    with pytest.raises(ValueError, match="may be trains, or units and times"):
        kn.read_spikes((frame["unit"], frame["time_ms"]), "ms")
    with pytest.raises(ValueError, match="from_counts"):
        kn.read_spikes(np.zeros((100, 5)), "ms")
    with pytest.raises(ValueError, match="Unit 'a' in the dict has a spike at the time nan"):
        kn.read_spikes({"a": [1, np.nan]}, "ms")


def test_the_callers_array_is_neither_kept_nor_changed():
    times = np.array([3.0, 1.0])
    for spikes in (kn.read_spikes(times, "ms"), kn.Spikes(times)):
        assert not np.shares_memory(spikes.times_ms, times)
    assert times.tolist() == [3, 1]


def test_neo_and_pynapple():
    neo, nap = pytest.importorskip("neo"), pytest.importorskip("pynapple")
    segment = neo.Segment()
    for (unit, ms), (name, size) in zip(
        WANTED.items(), [("ms", 1), ("s", 1e3), ("us", 1e-3)], strict=True
    ):
        train = neo.SpikeTrain(np.array(ms) / size, 5000 / size, name, id=unit)
        segment.spiketrains.append(train)
    for source in (segment, segment.spiketrains, list(segment.spiketrains)):
        spikes = kn.read_spikes(source)
        assert (trains(spikes), spikes.duration_ms) == (WANTED, 5000)
    assert kn.read_spikes(segment.spiketrains[1]).times_ms.round(10).tolist() == WANTED[2]
    span = nap.IntervalSet(0, 5)
    group = nap.TsGroup(
        {k: nap.Ts(np.array(x) / 1000, time_support=span) for k, x in WANTED.items()}
    )
    assert trains(kn.read_spikes(group)) == WANTED
    with pytest.raises(TypeError, match="to_tsgroup"):
        kn.read_spikes(group.to_tsd())
    assert kn.plasticity(group, backend="numpy").dw.equals(
        kn.plasticity(segment, backend="numpy").dw
    )


def test_the_summary_and_a_selection():
    spikes = kn.read_spikes(WANTED, "ms", duration_ms=5000)
    assert repr(spikes).startswith(
        "6 spikes of 3 units in the dict, from 12.5 ms to 4 s. Rates: 0.2 to 0.6 Hz"
    )
    assert trains(spikes.select([10, 1])) == {10: WANTED[10], 1: WANTED[1]}
    assert "is the time unit right?" in repr(kn.Spikes(np.linspace(0, 9, 100)))


@shared.needed
@pytest.mark.parametrize(
    ("name", "unit", "units", "count", "first", "last", "same_bin", "most"),
    [
        ("retina_wong1993_p0.times", "s", 39, 13336, 2799.6, 1055615.3, 13, 680),
        ("bmtk_300cells_spikes.csv", "ms", 89, 341, 526.1, 2970.1, 0, 20),
        ("spike_recorder-7718-0.dat", None, 618, 832, 503.5, 1497.2, 0, 6),
        ("brunel-py-ex-12502-0.gdf", None, 50, 1441, 14.5, 998.6, 0, 31),
        ("grasshopper_spike_times1.txt", "us", 1, 929, 6.7, 9999.3, 0, 929),
        ("phy_bombcell", None, 15, 6477, 325.366667, 239981.933333, 34, 2530),
        ("A8604-211122.nwb.gz", None, 3, 21354, 28.133, 1087352.833, 36, 11020),
    ],
)
def test_real_files(name, unit, units, count, first, last, same_bin, most):
    spikes = kn.read_spikes(shared.FOLDER / "spikes" / name, unit)
    assert (len(spikes.units), spikes.n_spikes, spikes.summary()["spikes"].max()) == (
        units,
        count,
        most,
    )
    assert spikes.times_ms[[0, -1]] == pytest.approx([first, last], abs=1e-3)
    assert count - len(set(zip(spikes.unit_index, spikes.times_ms // 1, strict=True))) == same_bin
    result = kn.plasticity(spikes)
    pair = spikes.units[0], spikes.units[-1]
    assert result.course(*pair)["dw"].iloc[-1] == pytest.approx(result.dw.loc[pair], abs=1e-12)
