"""Panels as a PNG, which a saved notebook shows when no kernel is running."""

import io
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from PIL import Image

from kinase_nb.arrays import Array
from kinase_nb.widgets.plots import GREY, Limits, Mark, Panel, View


def _draw(
    axes: Any, mark: Mark, table: Mapping[str, Array], limits: list[Limits], colors: Any
) -> Any:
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
        case "image":
            picture = table[mark.z].reshape(-1, np.count_nonzero(y == table[mark.y][0]))
            where = {"extent": (*limits[0], *limits[1]), "origin": "lower", "aspect": "auto"}
            return axes.imshow(picture, colors, clim=limits[2], interpolation="nearest", **where)
        case "cells":
            corners = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]]) / 2
            squares = np.column_stack([x, table[mark.y]])[:, None] + mark.width * corners
            cells = PolyCollection(squares, array=z, cmap=colors, clim=limits[2], antialiased=False)
            return axes.add_collection(cells)
        case "band":
            return axes.fill_between(x, y, z, alpha=0.2, linewidth=0, **style)
        case "rule":
            return axes.vlines(x, *limits[1], linestyles=":", **style)
        case "span":
            spans = list(zip(x, z - x, strict=True))
            low, high = limits[1]
            return axes.broken_barh(spans, (low, high - low), alpha=0.14, linewidth=0, **style)


def lay_out(panels: Sequence[Panel], data: Mapping[str, Mapping[str, Array]], view: View) -> Figure:
    """The panels, with the readout above them."""
    ends = np.cumsum([1 + panel.wide for panel in panels]).tolist()
    columns = 2 if len(panels) == 4 else min(3, ends[-1])
    rows = -(-ends[-1] // columns)
    figure = Figure(figsize=(10, 0.7 + 2.6 * rows), dpi=90, layout="constrained")
    figure.suptitle(textwrap.fill(view.readout, 125), fontsize=10, parse_math=False)
    for end, panel in zip(ends, panels, strict=True):
        axes, limits = (
            figure.add_subplot(rows, columns, (end - panel.wide, end)),
            panel.limits(data, view),
        )
        colors = LinearSegmentedColormap.from_list("", panel.palette)
        marks = [replace(m, label=view.renamed.get(m.label, m.label)) for m in panel.marks]
        for mark in marks:
            drawn = _draw(axes, mark, data[mark.table], limits, colors)
            if mark.kind in ("cells", "image") and panel.scale:
                figure.colorbar(drawn, label=panel.scale.label)
        axes.set(xlim=limits[0], ylim=limits[1], xlabel=panel.x.label, ylabel=panel.y.label)
        # Given y, matplotlib does not measure every tick again to place it.
        axes.set_title(view.renamed.get(panel.title, panel.title), loc="left", fontsize=10, y=1)
        axes.spines[["top", "right"]].set_visible(False)
        for drawn_axis, axis in ((axes.xaxis, panel.x), (axes.yaxis, panel.y)):
            if names := view.names.get(axis.names):
                places = range(0, len(names), -(-len(names) // 12))
                turn = 45 if axis is panel.x else 0
                shown = [str(names[n])[:14] for n in places]
                drawn_axis.set_ticks(places, shown, fontsize=8, rotation=turn, parse_math=False)
            drawn_axis.set_visible(bool(axis.label or axis.ticks))
            if axis.ticks:
                drawn_axis.set_ticks(list(axis.ticks), list(axis.ticks.values()), fontsize=8)
        if panel.y.low < 0 and not panel.scale and not panel.y.ticks:
            axes.axhline(0, color=GREY, linewidth=0.7)
        if any(mark.label for mark in marks):
            axes.legend(fontsize=8, framealpha=0.6, edgecolor="none").set_in_layout(False)
    return figure


def as_png(figure: Figure) -> bytes:
    canvas, file = FigureCanvasAgg(figure), io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in another script
        canvas.draw()  # savefig would draw twice
    # A palette makes the file much smaller.
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(file, "png")
    return file.getvalue()
