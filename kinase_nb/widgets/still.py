"""Panels as a PNG, which a saved notebook shows when no kernel is running."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from PIL import Image

from kinase_nb.arrays import Array
from kinase_nb.widgets.plots import DIVERGING, GREY, Limits, Mark, Panel


def _draw(axes: Any, mark: Mark, table: Mapping[str, Array], limits: list[Limits]) -> Any:
    x, y, z = table[mark.x], table.get(mark.y), table.get(mark.z)
    style = {"color": mark.color, "label": mark.label or None}
    match mark.kind:
        case "line" | "dashes":
            return axes.plot(x, y, "-" if mark.kind == "line" else "--", **style)
        case "steps":
            return axes.step(x, y, where="mid", **style)
        case "dots":
            return axes.scatter(x, y, (9 * mark.width) ** 2, alpha=0.8, linewidths=0, **style)
        case "ticks":
            return axes.scatter(x, y, 300, marker="|", **style)
        case "bars":
            return axes.bar(x, y, mark.width, **style)
        case "whiskers":
            return axes.vlines(x, y, z, **style)
        case "cells":
            colors = LinearSegmentedColormap.from_list("", DIVERGING)
            xs, ys = np.unique(x), np.unique(table[mark.y])
            grid = table[mark.z][np.lexsort((x, table[mark.y]))].reshape(len(ys), len(xs))
            return axes.pcolormesh(xs, ys, grid, cmap=colors, vmin=limits[2][0], vmax=limits[2][1])
        case "rule":
            return axes.vlines(x, *limits[1], linestyles=":", **style)
        case "span":
            spans = list(zip(x, z - x, strict=True))
            low, high = limits[1]
            return axes.broken_barh(spans, (low, high - low), alpha=0.14, linewidth=0, **style)


def render(panels: Sequence[Panel], data: Mapping[str, Mapping[str, Array]], caption: str) -> bytes:
    """The picture, with the caption above it."""
    columns = len(panels) if len(panels) < 3 else 3
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(10, 0.7 + 2.6 * rows), dpi=90, layout="constrained")
    figure.suptitle(textwrap.fill(caption, 125), fontsize=10)
    for index, panel in enumerate(panels):
        axes, limits = figure.add_subplot(rows, columns, index + 1), panel.limits(data)
        for mark in panel.marks:
            drawn = _draw(axes, mark, data[mark.table], limits)
            if mark.kind == "cells" and panel.scale:
                figure.colorbar(drawn, label=panel.scale.label)
        axes.set(xlim=limits[0], ylim=limits[1], xlabel=panel.x.label, ylabel=panel.y.label)
        axes.set_title(panel.title, loc="left", fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
        for drawn_axis, axis in ((axes.xaxis, panel.x), (axes.yaxis, panel.y)):
            if axis.ticks:
                drawn_axis.set_ticks(list(axis.ticks), list(axis.ticks.values()))
        if panel.y.low < 0 and not panel.scale and not panel.y.ticks:
            axes.axhline(0, color=GREY, linewidth=0.7)
        if any(mark.label for mark in panel.marks):
            axes.legend(fontsize=8, framealpha=0.6, edgecolor="none")
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png")
    # A palette makes the file much smaller.
    Image.open(full).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(small, "png")
    return small.getvalue()
