"""Tables with a row for each spike: find the time and the unit by their names or their values."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kinase_nb.arrays import Array
from kinase_nb.data import dialect
from kinase_nb.data.clock import unit_named
from kinase_nb.data.spikes import in_natural_order, unit_ids
from kinase_nb.data.table import Kind, find_column

_TIME = re.compile(r"(spike|spk|event|peak)?(time|timestamp|t|ts|timing)s?|spikes|sample(index)?")
# From the surest sign of a unit to the least sure.
_UNITS = tuple(
    re.compile(rf"(spike)?({names})s?(id|no|nr|num|number|name|label|index|idx)?s?")
    for names in (
        "unit|neuron|cell|cluster|sender|node|gid|nid|train",
        "id|i|name|source|channel|chan|ch|electrode",
    )
)
_GROUP = re.compile(
    r"(population|pop|probe|shank|tetrode|well|channel|chan|ch|electrode)(id|name|number)?"
)
_TRIAL = re.compile(
    r"(trial|sweep|repeat|repetition|rep|session|segment|block|epoch)s?(id|no|nr|num|number|index|idx)?"
)
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|mean:?|average:?|count:?", re.IGNORECASE)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower())


def _fits(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch("".join(_words(name))))


def stated_unit(name: str) -> str | None:
    """The unit at the end of a name such as time_ms, "Time (s)" or seconds."""
    words = _words(name)
    return unit_named(words[-1]) if words and words != ["s"] else None


def is_time(name: str) -> bool:
    words = _words(name)
    if stated_unit(name):
        words = words[:-2] if words[-2:-1] == ["in"] else words[:-1]
        return words in ([], ["spike"]) or bool(_TIME.fullmatch("".join(words)))
    return bool(_TIME.fullmatch("".join(words)))


def is_unit(name: str) -> bool:
    return any(_fits(pattern, name) for pattern in _UNITS)


@dataclass(frozen=True)
class Columns:
    """A file's or a data frame's. ``load`` gives float arrays and pd.Categoricals."""

    where: str
    header: Sequence[str]
    width: int
    load: Callable[[Mapping[int, Kind]], dict[int, Any]]
    decimal: str = "."

    def _ask(self, why: str) -> ValueError:
        names = f"by name ({', '.join(map(repr, self.header[:12]))}) or " * bool(self.header)
        return ValueError(
            f"The layout of {self.where} is ambiguous: {why}. Give time_column= and unit_column=, "
            f'{names}by position from 0; or layout="rows" or "columns" if each of those is a train.'
        )

    def _named(self, test: Callable[[str], bool]) -> list[int]:
        return [n for n, name in enumerate(self.header) if test(name)]

    def _time_by_values(self, candidates: list[int]) -> int:
        """Ids are words or whole numbers, so a lone column with fractions holds the times."""
        if len(candidates) > 2:
            raise self._ask(f"it has {len(candidates)} columns, and none is named time")
        kinds = {}
        for n, values in self.load(dict.fromkeys(candidates, "any")).items():
            if isinstance(values, pd.Categorical):
                numeric = np.array([dialect.is_number(str(x)) for x in values.categories])
                kinds[n] = "fractions" if numeric[values.codes].mean() > 0.5 else "words"
            else:
                kinds[n] = "whole" if (values == np.rint(values)).all() else "fractions"
        numbers = [n for n in candidates if kinds[n] != "words"]
        if len(numbers) == 2:
            numbers = [n for n in numbers if kinds[n] == "fractions"]
        if len(numbers) != 1:
            both = {"whole": 'whole numbers (for one train with decimal commas, give decimal=",")'}
            raise self._ask(
                f"both columns hold {both.get(kinds[candidates[0]], kinds[candidates[0]])}"
            )
        return numbers[0]

    def roles(self, time_column: Any, unit_column: Any) -> tuple[int, list[int]]:
        """The time's column, and those that together name the unit."""

        def find(column: Any) -> int:
            return find_column(column, self.header, self.width, self.where)

        units = None
        if unit_column is not None:
            units = [
                find(x)
                for x in (unit_column if isinstance(unit_column, list | tuple) else [unit_column])
            ]
        # pandas and R write their row numbers under an empty name.
        free = [
            n
            for n in range(self.width)
            if not self.header or self.header[n] not in ("", "Unnamed: 0")
        ]
        free = [n for n in free if n not in (units or ())]
        times = [n for n in self._named(is_time) if n in free]
        if time_column is not None:
            time = find(time_column)
        elif len(times) > 1:
            raise self._ask("several columns are named as times")
        elif times or len(rest := [n for n in free if n not in self._named(is_unit)]) == 1:
            time = (times or rest)[0]
        else:
            time = self._time_by_values(free)
        if units is not None and time in units:
            raise ValueError("time_column and unit_column must be different columns")
        return time, self._unit_columns([n for n in free if n != time]) if units is None else units

    def _unit_columns(self, others: list[int]) -> list[int]:
        for pattern in _UNITS:
            found = [n for n in others if self.header and _fits(pattern, self.header[n])]
            if len(found) > 1:
                raise self._ask("several columns are named as units")
            if found:
                return found
        others = [n for n in others if not (self.header and _fits(_TRIAL, self.header[n]))]
        if len(others) > 1:
            raise self._ask("no column is named unit (for a single train, give unit_column=[])")
        return others

    def read(self, time_column: Any, unit_column: Any) -> tuple[Array, str | None, Array, Array]:
        """The times, the unit that their column states, each spike's place in the ids, and those."""
        time, units = self.roles(time_column, unit_column)
        spare = [n for n in range(len(self.header)) if n != time and n not in units]
        groups = [n for n in spare if _fits(_GROUP, self.header[n])] if unit_column is None else []
        trials = [n for n in spare if _fits(_TRIAL, self.header[n])] if unit_column is None else []
        kinds: dict[int, Kind] = {time: "number", **dict.fromkeys(units + groups + trials, "text")}
        data = self.load(kinds)
        times, stated = data[time], stated_unit(self.header[time]) if self.header else None
        for n in trials:
            self._require_one_clock(times, data[n], self.header[n])
        if not units:
            return times, stated, np.zeros(len(times), np.uint8), unit_ids([0])
        index, ids = self._ids([data[n] for n in units], guessed=unit_column is None)
        for n in groups:
            if len(data[n].categories) > 1 and len(self._ids([data[n], data[units[0]]])[1]) > len(
                ids
            ):
                pair = [self.header[n], self.header[units[0]]]
                raise ValueError(
                    f"In {self.where}, the same {pair[1]!r} comes with more than one {pair[0]!r}. "
                    f"Give unit_column={pair} if those are different units, or else unit_column={pair[1]!r}."
                )
        return times, stated, index, ids

    def _require_one_clock(self, times: Array, trial: pd.Categorical, name: str) -> None:
        spans = (
            pd.Series(times).groupby(trial.codes).agg(["min", "max"]).sort_values("min").to_numpy()
        )
        if (spans[1:, 0] < spans[:-1, 1]).any():
            raise ValueError(
                f"In {self.where}, the times of one {name!r} overlap those of another. Add each "
                "one's start to its times; or give unit_column= to take the times as they are."
            )

    def _ids(self, parts: list[pd.Categorical], guessed: bool = False) -> tuple[Array, Array]:
        if len(parts) > 1:
            index, names = pd.MultiIndex.from_arrays(parts).factorize()
            return in_natural_order(index, unit_ids("/".join(map(str, x)) for x in names))
        index, names = parts[0].codes, parts[0].categories.tolist()
        if parts[0].categories.dtype.kind in "iu":
            return in_natural_order(index, unit_ids(names))
        if guessed and isinstance(last := names[index[-1]], str) and _TOTAL.fullmatch(last):
            raise ValueError(f"The last row of {self.where} is a {last!r}, not a spike; remove it")
        values = [dialect.number_in(x, self.decimal) if isinstance(x, str) else x for x in names]
        numeric = all(isinstance(x, int | float) for x in values)
        if guessed and numeric and 2 * len(names) > len(index) > 20 and any(x % 1 for x in values):
            raise self._ask("the column of units holds measurements, not ids")
        if numeric and not any(x % 1 for x in values) and not any(map(_is_label, names)):
            ids, order = np.unique(unit_ids(values), return_inverse=True)  # "3.0" is "3"
            return order.take(index), ids
        return in_natural_order(index, unit_ids(names))


def _is_label(name: Any) -> bool:
    """Written so that its value would not give it back: 007, 1E5, or more digits than a float has."""
    plain = r"-?(0|[1-9]\d{0,14})([.,]0*)?|-?\d[.,]\d+[eE][+-]\d+"
    return isinstance(name, str) and not re.fullmatch(plain, name)
