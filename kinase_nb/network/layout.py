"""Where each neuron and synapse lies in a network's tiled arrays."""

import math
from functools import cached_property
from itertools import accumulate

import numpy as np

from kinase_nb.arrays import Array
from kinase_nb.network import columns as k
from kinase_nb.network import variables as v
from kinase_nb.network.design import KINDS, Design, Path
from kinase_nb.network.params import BIN_MS, NetworkParams

_MEMORY_TAUS = 15  # time constants after which exact credit has forgotten all but 5e-6


def bin_width(params: NetworkParams) -> int:
    """In ms."""
    return 1 if params.credit == "exact" else BIN_MS


def credit_span(params: NetworkParams, target: bool, peak_timed: bool) -> int:
    """How many bins before a trial's end can count toward credit."""
    trial = params.trial_ms // bin_width(params)
    if params.credit == "exact":
        return math.ceil(_MEMORY_TAUS * max(params.rule.credit.taus)) + trial * peak_timed
    return trial if target else params.credit_ms // BIN_MS + 1 + trial * peak_timed


def _ring(rows: int) -> int:
    return 1 << (rows - 1).bit_length()


class Layout:
    """Each layer fills whole tiles of ``width`` neurons. The spare ones get no input."""

    def __init__(self, design: Design, width: int) -> None:
        self.design, self.width = design, width
        params = design.params
        ends = list(accumulate((-(-layer.size // width) for layer in design.layers), initial=0))
        self.tiles = ends[-1]
        self.span = {x.name: slice(*ends[i : i + 2]) for i, x in enumerate(design.layers)}
        self.paths = sorted(design.paths, key=lambda path: design.position[path.receiver])
        ends = list(accumulate((math.prod(self.block(path)) for path in self.paths), initial=0))
        self.synapse_rows = max(1, ends[-1])
        self.rows = {path.name: slice(*ends[i : i + 2]) for i, path in enumerate(self.paths)}

        longest = max(credit_span(params, target, not target) for target in (True, False))
        runs = {
            "flight": _ring(1 + max((path.delay for path in design.paths), default=0)),
            "bins": _ring(longest),
            "snaps": 3 * params.trial_ms // BIN_MS,
            "worth": longest,
        }
        ends = list(accumulate(runs.values(), initial=len(v.PER_ITEM)))
        self.runs = {name: slice(*ends[i : i + 2]) for i, name in enumerate(runs)}
        self.credits_shape = 1, 2, params.batch, self.synapse_rows, width
        self.shapes = {
            "state": (1, params.batch, self.tiles, ends[-1], width),
            "shared": (1, self.tiles, len(v.SHARED), width),
            "synapses": (1, 4, self.synapse_rows, width),
            "credits": self.credits_shape if params.trace_tau > 1 else (1, 2, 1, 1, width),
        }
        self.nbytes = 4 * sum(map(math.prod, self.shapes.values()))

    def block(self, path: Path) -> tuple[int, int]:
        """The receiving tiles and the senders of a path."""
        tiles = self.span[path.receiver]
        return tiles.stop - tiles.start, self.design.layer(path.sender).size

    def untile(self, tiles: Array, layer: str) -> Array:
        """(…, tile, lane) of one layer as (…, neuron)."""
        flat = tiles.reshape(*tiles.shape[:-2], tiles.shape[-2] * self.width)
        return flat[..., : self.design.layer(layer).size]

    def synapses_of(self, rows: Array, path: Path) -> Array:
        """A view of (…, row, lane) as (…, tile, sender, lane)."""
        part = rows[..., self.rows[path.name], :]
        return part.reshape(*rows.shape[:-2], *self.block(path), self.width)

    @cached_property
    def places(self) -> Array:
        """The kernel's table of jobs."""
        rows, slots, design = [], 0, self.design
        receivers = [design.position[path.receiver] for path in self.paths]
        for index, layer in enumerate(design.layers):
            span, paths = self.span[layer.name], np.searchsorted(receivers, [index, index + 1])
            for tile in range(span.start, span.stop):
                rows.append([*self._describe(layer.name), index, *paths, slots, 0, tile])
                slots += layer.kind != "hidden"
        places = np.tile(np.array(rows, np.int64), (design.params.batch, 1))
        places[:, k.ITEM] = np.arange(len(places)) // self.tiles
        return places

    @cached_property
    def path_table(self) -> Array:
        rows = [[*self._describe(x.sender), self.rows[x.name].start, x.delay] for x in self.paths]
        return np.array(rows or [[0] * 6], np.int64)

    def _describe(self, name: str) -> list[int]:
        layer, span = self.design.layer(name), self.span[name]
        return [span.start, span.stop, layer.size, KINDS.index(layer.kind)]

    @cached_property
    def plan(self) -> Array:
        """The part of a launch's plan that never changes."""
        params, runs = self.design.params, self.runs
        plan = np.zeros(len(k.PLAN), np.int64)
        for column, value in {
            k.MINUS: params.minus_ms,
            k.LENGTH: params.trial_ms,
            k.ITEMS: params.batch,
            k.TILES: self.tiles,
            k.WIDTH: self.width,
            k.COPIES: 1,
            k.BIN: bin_width(params),
            k.FLIGHT_ROW: runs["flight"].start,
            k.FLIGHT_MASK: runs["flight"].stop - runs["flight"].start - 1,
            k.BIN_ROW: runs["bins"].start,
            k.BIN_MASK: runs["bins"].stop - runs["bins"].start - 1,
            k.SNAP_ROW: runs["snaps"].start,
            k.SNAPS: runs["snaps"].stop - runs["snaps"].start,
            k.WORTH_ROW: runs["worth"].start,
        }.items():
            plan[column] = value
        return plan

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Networks with the same key can lie side by side in the same arrays."""
        tables = self.places, self.path_table, self.plan
        return *self.span, *self.shapes.values(), *(table.tobytes() for table in tables)
