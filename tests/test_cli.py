import pytest

import kinase_nb as kn
from kinase_nb import cli, doctor
from tests.lab import NOTEBOOKS


def test_copies_are_made_once_and_edits_are_kept(tmp_path, capsys):
    folder = cli.notebook_folder(tmp_path / "my notebooks")
    for original in [*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("figures/*")]:
        assert (folder / original.relative_to(NOTEBOOKS)).read_bytes() == original.read_bytes()
    edited, deleted = folder / "00_start_here.ipynb", folder / "figures" / "rule.svg"
    edited.write_text("mine")
    deleted.unlink()
    cli.notebook_folder(folder)
    assert edited.read_text() == "mine"
    assert deleted.exists()
    assert "(1 files added).\nKept your 00_start_here.ipynb" in capsys.readouterr().out


def test_a_folder_that_cannot_be_made_is_reported(tmp_path, capsys):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit) as stopped:
        cli.main(["--dir", str(tmp_path / "file")])
    assert stopped.value.code == 1
    assert "could not copy the notebooks" in capsys.readouterr().err


def test_a_mistyped_command_starts_nothing(capsys):
    with pytest.raises(SystemExit):
        cli.main(["docter"])
    assert "expected 'doctor' alone, or options, got: docter" in capsys.readouterr().err


def test_doctor_lists_every_back_end(capsys):
    assert cli.main(["doctor"]) == 0
    said = capsys.readouterr().out
    assert all(f"\n{name}: " in said for name in kn.backends.NAMES)
    assert said.count("  ok ") == len(doctor.jobs()) * len(kn.backends.available())


@pytest.mark.parametrize("factor", [1.001, float("nan"), None], ids=["off", "NaN", "broken"])
def test_doctor_fails_if_a_back_end_is_wrong(monkeypatch, capsys, factor):
    numba = kn.backends.load("numba")
    run = numba.run

    def wrong(kernel, lanes, *args):
        run(kernel, lanes, *args)
        if kernel.__name__ == "casyn_kernel":
            args[1][:] *= factor

    monkeypatch.setattr(numba, "run", wrong)
    assert cli.main(["doctor"]) == 1
    assert "FAILED synapse" in capsys.readouterr().out
