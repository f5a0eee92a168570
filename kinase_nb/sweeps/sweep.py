"""``sweep``: cut the grid into chunks, hand them out, and put the table together."""

import itertools
import math
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

from kinase_nb import checks
from kinase_nb.backends import BackendName
from kinase_nb.backends.choice import CORES, choose_for_teams
from kinase_nb.data.export import provenance
from kinase_nb.files import PathLike
from kinase_nb.progress import Progress, meter, part
from kinase_nb.sweeps.digest import digest
from kinase_nb.sweeps.runs import Outcome, Run, Stopped, Study, failure, run_chunk
from kinase_nb.sweeps.store import Store

MAX_RUNS = 1_000_000
_CHUNKS, _LARGEST_CHUNK, _GPU_CHUNK = 16, 256, 2048

_Report = Callable[[float], None]
_Done = Generator[tuple[list[int], list[Outcome]], None, None]


def _runs(grid: Any, seeds: int | Iterable[int] | None) -> list[Run]:
    if isinstance(grid, Mapping):
        axes = [
            [x] if isinstance(x, str) or not isinstance(x, Iterable) else list(x)
            for x in grid.values()
        ]
        size, points = (
            math.prod(map(len, axes)),
            (dict(zip(grid, x, strict=True)) for x in itertools.product(*axes)),
        )
    else:
        rows = grid.to_dict("records") if isinstance(grid, pd.DataFrame) else list(grid)
        size, points = len(rows), (dict(x) for x in rows)
    each: list[dict[str, int]] = [{}]
    if seeds is not None:
        listed = (
            seeds
            if isinstance(seeds, Iterable)
            else range(checks.whole("seeds", seeds, 1, MAX_RUNS))
        )
        each = [{"seed": checks.whole("Each of seeds", x, 0, 2**64 - 1)} for x in listed]
    checks.whole("The number of runs", size * len(each), 1, MAX_RUNS)
    runs: list[Run] = []
    for point in points:
        if "failure" in point or ("seed" in point and seeds is not None):
            raise ValueError("The grid cannot have a 'failure', nor a 'seed' beside seeds=")
        point = {str(k): x.item() if isinstance(x, np.generic) else x for k, x in point.items()}
        runs += [point | seed for seed in each]
    return runs


def _pinned(study: Study, runs: list[Run]) -> Study:
    """One back end for all runs: each rounds in its own way, and "auto" goes by a job's size."""
    neurons = 0
    if study.train is not None and study.backend == "auto":
        with suppress(Exception):  # the run itself will report it
            neurons = len(runs) * sum(x.size for x in study.make(runs[0]).layers.values())
    return replace(study, backend=choose_for_teams(study.backend, neurons, 0).name)


def _chunk_size(runs: int, study: Study, elsewhere: bool) -> int:
    """Small enough to share out and to lose; here, large enough to keep every core busy."""
    if study.backend == "cupy" and not elsewhere:
        return _GPU_CHUNK
    least = 1 if elsewhere else 2 * CORES
    return min(_LARGEST_CHUNK, max(-(-runs // _CHUNKS), least))


def _here(study: Study, runs: list[Run], chunks: list[list[int]], report: _Report) -> _Done:
    def guarded(share: float) -> None:
        try:
            report(share)
        except Exception as error:
            raise Stopped(error) from None

    for n, chunk in enumerate(chunks):
        try:
            yield (
                chunk,
                run_chunk(study, [runs[k] for k in chunk], part(guarded, n, n + 1, len(chunks))),
            )
        except Stopped as stop:
            raise stop.args[0] from None


def _in_worker(study: Study, runs: list[Run], _unique: str) -> list[Outcome]:
    """Dask would answer a repeated call with the earlier one's result, or its error."""
    return run_chunk(study, runs)


def _elsewhere(
    study: Study, runs: list[Run], chunks: list[list[int]], report: _Report, executor: Executor
) -> _Done:
    """A run that kills its worker takes others with it, so lost runs are tried twice more."""
    lost: dict[int, BaseException] = {}
    done, total = 0, sum(map(len, chunks))

    def submit(chunk: list[int]) -> Future[list[Outcome]]:
        try:
            return executor.submit(_in_worker, study, [runs[k] for k in chunk], uuid4().hex)
        except Exception as error:  # the executor is broken; what has finished is still returned
            failed: Future[list[Outcome]] = Future()
            failed.set_exception(error)
            return failed

    def together(some: list[list[int]]) -> _Done:
        nonlocal done
        pending = {submit(chunk): chunk for chunk in some}
        try:
            while pending:
                wait(pending, 0.2, FIRST_COMPLETED)
                for future in [x for x in pending if x.done()]:
                    chunk = pending.pop(future)
                    if error := CancelledError() if future.cancelled() else future.exception():
                        lost.update(dict.fromkeys(chunk, error))
                    else:
                        yield chunk, future.result()
                        done += len(chunk)
                report(done / total)
        finally:
            for future in pending:
                future.cancel()

    yield from together(chunks)
    again, lost = sorted(lost), {}
    yield from together([[k] for k in again])
    again, lost = sorted(lost), {}
    for k in again:  # with nothing beside it
        yield from together([[k]])
    yield list(lost), list(map(failure, lost.values()))


def _table(runs: list[Run], outcomes: list[Outcome]) -> pd.DataFrame:
    found = [{} if isinstance(x, str) else x for x in outcomes]
    lengths = [max(1, *map(len, x.values()), 0) for x in found]
    table = pd.DataFrame(runs)
    table["failure"] = pd.Series(
        [x if isinstance(x, str) else None for x in outcomes], dtype=object
    )
    table = table.loc[table.index.repeat(lengths)].reset_index(drop=True)
    for name in dict.fromkeys(name for x in found for name in x):
        cells = (x.get(name) or [None] * n for x, n in zip(found, lengths, strict=True))
        label = f"result.{name}" if name in table else name
        table.insert(table.shape[1] - 1, label, pd.Series(list(itertools.chain(*cells))))
    return table


def sweep(
    model: Callable[..., Any],
    grid: Any = None,
    seeds: int | Iterable[int] | None = None,
    *,
    fixed: Mapping[str, Any] | None = None,
    train: Mapping[str, Any] | None = None,
    measure: Callable[[Any], Any] | None = None,
    executor: Executor | None = None,
    folder: PathLike | None = None,
    chunk_size: int | None = None,
    backend: BackendName = "auto",
    progress: Progress = True,
) -> pd.DataFrame:
    """Call ``model`` for each point of the grid and each seed, and return a tidy table.

    It has the parameters, the seed, the results, and ``failure``: why the run failed, or None.

    Parameters
    ----------
    model
        Any function of keywords. A ``Protocol`` that it returns goes through every rule. A
        ``Network`` is trained, with the others of its chunk, by the keywords in ``train``.
    grid
        Lists of values by name, whose every combination is run; or a list or data frame of points.
        "params.cap_tau" is a field of the argument ``params``.
    seeds
        How many, or which.
    fixed
        Further arguments, the same in every run.
    measure
        Turns a result into a number, a dict or a data frame. By default, a result's single numbers
        or its table, and a network's ``history``.
    executor
        Any ``concurrent.futures.Executor``, or a Dask client. By default the runs are done here.
    folder
        Finished chunks are kept here, and runs that are found here are not done again.
    """
    if not callable(model):
        raise TypeError(f"model must be a function, such as kn.temporal_derivative, got {model!r}")
    executor = executor.get_executor() if hasattr(executor, "get_executor") else executor  # type: ignore[union-attr]
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, got {executor!r}")
    runs = _runs({} if grid is None else grid, seeds)
    study = _pinned(Study(model, dict(fixed or {}), train and dict(train), measure, backend), runs)

    store = None if folder is None else Store(folder, study)
    keys = [digest(sorted(run.items())) for run in runs] if store else []
    kept = store.load() if store else {}
    outcomes: dict[int, Outcome] = {n: kept[key] for n, key in enumerate(keys) if key in kept}
    left = [n for n in range(len(runs)) if n not in outcomes]
    size = _chunk_size(len(left), study, executor is not None)
    size = size if chunk_size is None else checks.whole("chunk_size", chunk_size)
    chunks = [left[first : first + size] for first in range(0, len(left), size)]

    with meter(progress, "Sweep") as report:
        work = study, runs, chunks, report
        with closing(_elsewhere(*work, executor) if executor else _here(*work)) as finished:
            for chunk, results in finished:
                new = dict(zip(chunk, results, strict=True))
                outcomes |= new
                if store:
                    store.add({keys[n]: x for n, x in new.items() if not isinstance(x, str)})

    if failed := sorted(n for n, x in outcomes.items() if isinstance(x, str)):
        warnings.warn(
            f"{len(failed):,} of {len(runs):,} runs failed; see the column 'failure'. The first is "
            f"{runs[failed[0]]}: {outcomes[failed[0]]}",
            stacklevel=2,
        )
    table = _table(runs, [outcomes[n] for n in range(len(runs))])
    named = {"model": model, "measure": measure}
    settings = {key: getattr(x, "__qualname__", x) for key, x in named.items()}
    table.attrs = provenance(settings | {"fixed": fixed, "train": train, "backend": study.backend})
    return table
