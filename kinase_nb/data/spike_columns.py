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
from kinase_nb.data.labels import in_natural_order, refuse_look_alikes, unit_ids
from kinase_nb.data.table import Kind, find_column

_ID = r"s?(id|no|nr|num|number|name|label|index|idx)?s?"
_TIME = re.compile(r"(spike|spk|event|peak)?(time|timestamp|t|ts|timing)s?|sampleindex")
_UNITS = (  # the surer sign first
    re.compile(rf"(spike|sorted|single)?(unit|neuron|cell|cluster|sender|node|gid|nid|train){_ID}"),
    re.compile(rf"(id|i|name|label|source|template|channel|chan|ch|electrode){_ID}"),
)
_GROUP = re.compile(rf"(population|pop|probe|shank|tetrode|well|channel|chan|ch|electrode){_ID}")
_TRIAL = re.compile(rf"(trial|sweep|repeat|repetition|rep|session|segment|block|epoch){_ID}")
# Written so that its value gives it back; not 007, 1E5, or more digits than a float holds.
_PLAIN_WHOLE = re.compile(r"-?(0|[1-9]\d{0,14})([.,]0*)?|-?\d[.,]\d+[eE][+-]\d+")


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


def _sort_of(values: Any) -> str:
    if not isinstance(values, pd.Categorical):
        return "whole numbers" if (values == np.rint(values)).all() else "fractions"
    numeric = np.array([dialect.is_number(str(x)) for x in values.categories])
    return "fractions" if numeric[values.codes].mean() > 0.5 else "words"  # with a faulty cell


@dataclass(frozen=True)
class Columns:
    """A file's or a data frame's. ``load`` gives float arrays and pd.Categoricals."""

    where: str
    header: Sequence[str]
    width: int
    load: Callable[[Mapping[int, Kind]], dict[int, Any]]

    def _ask(self, why: str) -> ValueError:
        names = f"by name ({', '.join(map(repr, self.header[:12]))}) or " * bool(self.header)
        return ValueError(
            f"The layout of {self.where} is ambiguous: {why}. Give time_column= and unit_column=, "
            f'{names}by position from 0; or layout="rows" or "columns" if each of those is a train.'
        )

    def _named(self, among: Sequence[int], test: Callable[[str], bool]) -> list[int]:
        return [n for n in among if self.header and test(self.header[n])]

    def _time(self, free: list[int]) -> int:
        if len(times := self._named(free, is_time)) > 1:
            raise self._ask("several columns are named as times")
        others = times or [n for n in free if n not in self._named(free, is_unit)]
        if len(others) == 1:
            return others[0]
        if len(others) != 2:
            raise self._ask("no column is named time")
        # Ids are words or whole numbers, so a lone column with fractions holds the times.
        data = self.load(dict.fromkeys(others, "any"))
        sorts = {n: _sort_of(data[n]) for n in others}
        if len(set(sorts.values())) == 1:
            both = sorts[others[0]]
            if both == "whole numbers" and not self.header:
                both += ' (or is it one train, with decimal=","?)'
            raise self._ask(f"both columns hold {both}")
        return max(others, key=lambda n: ("words", "whole numbers", "fractions").index(sorts[n]))

    def _units(self, others: list[int]) -> list[int]:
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

    def _roles(self, time_column: Any, unit_column: Any) -> tuple[int, list[int]]:
        """The time's column, and those that together name the unit."""
        listed = unit_column if isinstance(unit_column, list | tuple) else [unit_column]
        units = [
            find_column(x, self.header, self.width, self.where) for x in listed if x is not None
        ]
        # pandas and R write their row numbers under an empty name.
        numbering = self._named(range(self.width), lambda name: name in ("", "Unnamed: 0"))
        free = [n for n in range(self.width) if n not in units + numbering]
        if time_column is None:
            time = self._time(free)
        elif (time := find_column(time_column, self.header, self.width, self.where)) in units:
            raise ValueError("time_column and unit_column must be different columns")
        return time, self._units([n for n in free if n != time]) if unit_column is None else units

    def read(self, time_column: Any, unit_column: Any) -> tuple[Array, str | None, Array, Array]:
        """The times, the unit that their name states, each spike's place in the ids, and those."""
        time, units = self._roles(time_column, unit_column)
        spare = [n for n in range(self.width) if n not in (time, *units) and unit_column is None]
        groups = self._named(spare, lambda name: _fits(_GROUP, name))
        trials = self._named(spare, lambda name: _fits(_TRIAL, name))
        data = self.load({time: "number", **dict.fromkeys(units + groups + trials, "text")})
        times, stated = data[time], stated_unit(self.header[time]) if self.header else None
        for n in trials:
            self._require_one_clock(times, data[n], self.header[n])
        if not units:
            return times, stated, np.zeros(len(times), np.uint8), unit_ids([0])
        index, ids = self._ids([data[n] for n in units])
        if unit_column is None:
            self._require_ids(ids.tolist(), units[0], time_column is not None)
        for n in (n for n in groups if len(data[n].categories) > 1):
            if len(self._ids([data[n], data[units[0]]])[1]) > len(ids):
                group, unit = self.header[n], self.header[units[0]]
                raise ValueError(
                    f"In {self.where}, the same {unit!r} comes with more than one {group!r}. Give "
                    f"unit_column={[group, unit]} if those are different units, or else "
                    f"unit_column={unit!r}."
                )
        return times, stated, index, ids

    def _require_ids(self, ids: list[Any], column: int, by_elimination: bool) -> None:
        """That a column which the user did not name does hold the units."""
        refuse_look_alikes(ids, self.where, "unit_column=")
        words = [x for x in ids if isinstance(x, str) and not dialect.is_number(x)]
        if 0 < len(words) < len(ids) and all(x.startswith("#") for x in words):
            raise self._ask(f"{words[0]!r} may be a unit, an error, or a row commented out")
        if words or self._named([column], is_unit):
            return
        if any(isinstance(x, str) and not x.isalnum() for x in ids):
            raise self._ask(
                "the second column holds fractions (for one train, give unit_column=[])"
            )
        if self.header and not by_elimination:
            raise self._ask(f"{self.header[column]!r} may be ids or measurements")

    def _require_one_clock(self, times: Array, trial: pd.Categorical, name: str) -> None:
        spans = pd.Series(times).groupby(trial.codes).agg(["min", "max"]).sort_values("min")
        if (spans["min"].to_numpy()[1:] < spans["max"].to_numpy()[:-1]).any():
            raise ValueError(
                f"In {self.where}, the times of one {name!r} overlap those of another. Add each "
                "one's start to its times; or give unit_column= to take the times as they are."
            )

    def _ids(self, parts: list[pd.Categorical]) -> tuple[Array, Array]:
        if len(parts) > 1:
            index, joined = pd.MultiIndex.from_arrays(parts).factorize()
            return in_natural_order(index, unit_ids("/".join(map(str, x)) for x in joined))
        index, names = parts[0].codes, parts[0].categories.tolist()
        if all(isinstance(x, str) and _PLAIN_WHOLE.fullmatch(x) for x in names):
            values = unit_ids(float(x.replace(",", ".")) for x in names)
            if values.dtype != object:
                ids, merged = np.unique(values, return_inverse=True)  # "3.0" is "3"
                return merged[index], ids
        return in_natural_order(index, unit_ids(names))
