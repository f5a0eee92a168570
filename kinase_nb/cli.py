"""The ``kinase-nb`` command."""

import argparse
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from kinase_nb import __version__, doctor

_PACKAGE = Path(__file__).parent
_FIRST_NOTEBOOK = "00_start_here.ipynb"


def copy_notebooks(source: Path, folder: Path) -> tuple[list[Path], list[Path]]:
    """Copy what ``folder`` lacks. Returns the files copied, and those kept though they differ."""
    copied, kept = [], []
    for original in sorted([*source.glob("*.ipynb"), *source.glob("figures/*")]):
        target = folder / original.relative_to(source)
        if not (target.exists() or target.is_symlink()):
            target.parent.mkdir(parents=True, exist_ok=True)
            # By way of another name, so that half a copy is never kept as if it were an edit.
            partial = target.with_name(f".{target.name}.partial")
            shutil.copyfile(original, partial).rename(target)
            copied.append(target)
        elif target.is_file() and target.read_bytes() != original.read_bytes():
            kept.append(target)
    return copied, kept


def notebook_folder(folder: Path | None) -> Path:
    """The folder to open: a checkout's own notebooks, or else the user's copies."""
    packaged = _PACKAGE / "notebooks"
    source = packaged if packaged.is_dir() else _PACKAGE.parent / "notebooks"
    if folder is None and source != packaged:
        return source
    folder = (folder or Path.home() / "kinase-notebooks").expanduser().resolve()
    copied, kept = copy_notebooks(source, folder)
    print(f"Your notebooks are in {folder} ({len(copied)} files added).", flush=True)
    for path in kept:
        print(
            f"Kept your {path.name}. For this release's, rename yours and start again.", flush=True
        )
    return folder


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    parser = argparse.ArgumentParser(
        prog="kinase-nb",
        usage="%(prog)s [--dir FOLDER] [JupyterLab's options]\n       %(prog)s doctor",
        description="Open the kinase_nb notebooks in JupyterLab. "
        "'doctor' lists the back ends and checks that they agree.",
        epilog="Other options, such as --no-browser or --port=8889, go to JupyterLab.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument(
        "--dir",
        type=Path,
        metavar="FOLDER",
        help="where your copies of the notebooks are kept; nothing there is overwritten "
        "(default: ~/kinase-notebooks, or a checkout's own notebooks folder)",
    )
    options, rest = parser.parse_known_args(arguments)
    if arguments == ["doctor"]:
        return doctor.report()
    if rest and not rest[0].startswith("-"):
        parser.error(f"expected 'doctor' alone, or options, got: {' '.join(rest)}")
    try:
        folder = notebook_folder(options.dir)
    except OSError as error:
        parser.exit(1, f"kinase-nb: could not copy the notebooks: {error}. Try another --dir.\n")

    from jupyterlab.labapp import LabApp

    start = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{_FIRST_NOTEBOOK}"]
    LabApp.launch_instance([*start, *rest])
    return 0
