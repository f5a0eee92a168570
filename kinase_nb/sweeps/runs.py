"""Do the runs of one chunk, here or in a worker, and turn each result into plain columns."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from kinase_nb import backends, checks
from kinase_nb.arrays import on_gpu, to_host
from kinase_nb.data.export import Exportable
from kinase_nb.network.network import Network
from kinase_nb.network.params import NetworkParams
from kinase_nb.network.population import Population
from kinase_nb.protocols import Protocol, predict

Columns: TypeAlias = dict[str, list[Any]]  # of numbers and text, all of one length
Outcome: TypeAlias = Columns | str  # or why the run failed
Run: TypeAlias = Mapping[str, Any]  # its parameters, and perhaps its seed


def failure(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _single(value: Any) -> bool:
    plain = isinstance(value, str | bool | int | float)
    return plain or (getattr(value, "shape", None) == () and value.dtype.kind in "biufU")


def _plain(value: Any) -> Any:
    return to_host(value).item() if hasattr(value, "dtype") else value


def _singles(values: Mapping[Any, Any], prefix: str = "") -> Columns:
    found: Columns = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            found |= _singles(value, f"{prefix}{name}.")
        elif _single(value):
            found[f"{prefix}{name}"] = [_plain(value)]
    return found


def as_columns(result: Any) -> Columns:
    """A table as it is; of one of our results, the single numbers."""
    if isinstance(result, Exportable):
        result = result.to_frame()
    if dataclasses.is_dataclass(result):
        found = _singles(vars(result))
    elif _single(result):
        found = {"value": [_plain(result)]}
    elif isinstance(result, pd.Series | Mapping) and all(map(_single, dict(result).values())):
        found = _singles(dict(result))
    elif isinstance(result, pd.DataFrame | Mapping):
        frame = (
            result
            if isinstance(result, pd.DataFrame)
            else pd.DataFrame({k: to_host(x) if on_gpu(x) else x for k, x in result.items()})
        )
        frame = frame.reset_index([name for name in frame.index.names if name is not None])
        found = {str(name): [_plain(x) for x in column.tolist()] for name, column in frame.items()}
        if not all(x is None or _single(x) for column in found.values() for x in column):
            raise TypeError("Each cell of a run's table must be one number or some text")
    else:
        found = {}
    if not found:
        raise TypeError(
            f"A {type(result).__name__} has no single number for the table. Give measure=, a "
            "function of the result that returns a number, a dict or a data frame."
        )
    return found


def _replaced(base: Any, path: Sequence[str], value: Any) -> Any:
    if not path:
        return value
    if not dataclasses.is_dataclass(base) or isinstance(base, type):
        raise TypeError(f"There is no parameter object to set {path[0]!r} in; put one in fixed=")
    field = checks.known(f"field of {type(base).__name__} named", path[0], list(vars(base)))
    return dataclasses.replace(base, **{field: _replaced(getattr(base, field), path[1:], value)})


@dataclass(frozen=True)
class Study:
    """All that the runs of a sweep share."""

    model: Callable[..., Any]
    fixed: Mapping[str, Any]
    train: Mapping[str, Any] | None
    measure: Callable[[Any], Any] | None
    backend: str

    def arguments(self, run: Run) -> dict[str, Any]:
        """A name such as "params.cap_tau" changes a field of that argument's default."""
        taken = inspect.signature(self.model).parameters
        given = {"progress": False} if "progress" in taken else {}
        given |= self.fixed
        for name, value in sorted(run.items(), key=lambda item: item[0].count(".")):
            root, *path = name.split(".")
            base = given.get(root)
            if path and base is None:  # a network takes its settings as further keywords
                base = (
                    taken[root].default if root in taken else getattr(NetworkParams(), root, None)
                )
            given[root] = _replaced(base, path, value)
        if "seed" in run and "seed" not in taken and "random_state" in taken:
            given["random_state"] = given.pop("seed")
        return given

    def takes_seed(self) -> bool:
        taken = inspect.signature(self.model).parameters
        open_ended = any(x.kind is x.VAR_KEYWORD for x in taken.values())
        return open_ended or "seed" in taken or "random_state" in taken

    def make(self, run: Run) -> Any:
        """The model's result. A protocol is run; a network is not yet trained."""
        given = self.arguments(run)
        seed = {} if self.takes_seed() or "seed" not in given else {"seed": given.pop("seed")}
        made = self.model(**given)
        if isinstance(made, Protocol):
            found = predict(made, seed=run.get("seed", 0), progress=False)
            return found if self.measure else found.table[["rule", "dw", "sd"]]
        if seed:
            raise TypeError("The model takes no seed or random_state, so leave out seeds=")
        if isinstance(made, Network) != (self.train is not None):
            raise TypeError(
                "A model that makes a Network needs train=, such as {'task': task, 'epochs': 40}; "
                "and only such a model takes it"
            )
        return made

    def columns(self, result: Any) -> Columns:
        if self.measure:
            return as_columns(self.measure(result))
        return as_columns(result.history if isinstance(result, Network) else result)


class Stopped(BaseException):
    """Carries what a progress function raised past the handling of a run's own errors."""


def run_chunk(
    study: Study, runs: Sequence[Run], report: Callable[[float], None] = lambda _: None
) -> list[Outcome]:
    """Networks train side by side. If one fails there, each is tried alone."""
    outcomes: dict[int, Any] = {}

    def attempt(n: int, work: Callable[[Any], Any], given: Any) -> None:
        try:
            outcomes[n] = work(given)
        except Exception as error:
            outcomes[n] = failure(error)

    with backends.using(study.backend):
        if study.train is None:
            for n, run in enumerate(runs):
                attempt(n, lambda run: study.columns(study.make(run)), run)
                report((n + 1) / len(runs))
            return list(outcomes.values())
        for n, run in enumerate(runs):
            attempt(n, lambda run: study.make(run).copy(), run)  # the model may keep its own
        networks = {n: x for n, x in outcomes.items() if isinstance(x, Network)}
        try:
            if networks:
                Population(networks.values()).train(**study.train, progress=report)
        except Exception as error:
            return (
                [failure(error)]
                if len(runs) == 1
                else [run_chunk(study, [x], report)[0] for x in runs]
            )
        for n, network in networks.items():
            attempt(n, study.columns, network)
    return list(outcomes.values())
