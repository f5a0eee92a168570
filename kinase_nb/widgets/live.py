"""A panel as a Bokeh figure. It is built once and empty; pane.js puts in the data."""

import math
from collections.abc import Mapping
from typing import Any

from bokeh.embed import json_item
from bokeh.models import (
    AdaptiveTicker,
    ColumnDataSource,
    CustomJSHover,
    CustomJSTickFormatter,
    HoverTool,
    LinearColorMapper,
    Range1d,
)
from bokeh.models.annotations import ColorBar, Span
from bokeh.palettes import interp_palette
from bokeh.plotting import figure

from kinase_nb.widgets.plots import GREY, Axis, Mark, Panel

_CURVES = ("line", "dashes", "steps")
# A user's names come through formatters, whose text Bokeh takes neither as HTML nor as TeX.
_TICK = """const name = names.data.name[tick] ?? "";
return name.length > 14 ? `${name.slice(0, 13)}…` : name"""
_TIP = 'return names.data.name[Math.round(value)] ?? ""'


def _draw(plot: Any, mark: Mark, source: ColumnDataSource, mapper: LinearColorMapper) -> Any:
    x, y, z = mark.x, mark.y, mark.z
    style = {"source": source, "color": mark.color}
    match mark.kind:
        case "line":
            return plot.line(x, y, line_width=2.5, **style)
        case "dashes":
            return plot.line(x, y, line_width=2, line_dash="dashed", **style)
        case "steps":
            return plot.step(x, y, line_width=2, mode="center", **style)
        case "dots":
            return plot.scatter(x, y, size=mark.width * 12, alpha=0.8, line_width=0, **style)
        case "ticks":
            return plot.scatter(
                x, y, marker="dash", angle=math.pi / 2, size=26, line_width=2, **style
            )
        case "bars":
            return plot.vbar(x, mark.width, y, **style)
        case "whiskers":
            return plot.segment(x, y, x, z, line_width=2.5, **style)
        case "cells":
            style["color"] = {"field": z, "transform": mapper}
            return plot.rect(x, y, mark.width, mark.width, **style)
        case "image":  # pane.js turns the table into a grid
            source.data = {"grid": [], "width": [], "height": []}
            return plot.image(
                "grid", -0.5, -0.5, "width", "height", source=source, color_mapper=mapper
            )
        case "band":
            return plot.varea(x, y, z, alpha=0.2, **style)
        case "rule":
            return plot.vspan(x, line_width=2, line_dash="dotted", **style)
        case "span":
            return plot.vstrip(x, z, alpha=0.14, line_width=0, **style)


def _hover(
    panel: Panel, marks: list[Mark], renderers: list[Any], names: Mapping[str, ColumnDataSource]
) -> HoverTool:
    """One tooltip for all that a table shows in this panel."""
    tips, formatters = {}, dict[str, Any]()

    def tip(field: str, axis: Axis, label: str = "", digits: str = "0.[0000]") -> None:
        if axis.names:
            formatters[field] = CustomJSHover(args={"names": names[axis.names]}, code=_TIP)
        shown = "{name}" if axis.names else "" if axis.hugs else f"{{{digits}}}"
        tips[field] = label or axis.label, field + shown

    curves = marks[0].kind in _CURVES
    if marks[0].kind == "image" and panel.scale:
        tip("$x", panel.x, digits="0")
        tip("$y", panel.y, digits="0")
        tips["z"] = panel.scale.label, "@grid"
        return HoverTool(renderers=renderers, tooltips=list(tips.values()), formatters=formatters)
    if not panel.x.ticks:
        tip(f"@{{{marks[0].x}}}", panel.x)
    for mark in marks:
        y, z = f"@{{{mark.y}}}", f"@{{{mark.z}}}"
        if mark.kind == "cells" and panel.scale:
            tip(y, panel.y)
            tip(z, panel.scale)
        elif mark.kind in ("whiskers", "band"):
            tip(y, panel.y, "from")
            tip(z, panel.y, "to")
        elif mark.kind != "ticks":
            tip(y, panel.y, mark.label)
    return HoverTool(
        renderers=renderers[:1] if curves else renderers,
        tooltips=list(tips.values()),
        formatters=formatters,
        # Tooltips for several tables at once would cover each other.
        mode="vline"
        if len({m.table for m in panel.marks if m.kind in _CURVES}) == curves == 1
        else "mouse",
        limit=1,
    )


def figure_of(panel: Panel, height: int) -> Any:
    """As JSON for BokehJS."""
    plot: Any = figure(
        x_range=Range1d(start=panel.x.low, end=panel.x.high),
        y_range=Range1d(start=panel.y.low, end=panel.y.high),
        height=height,
        sizing_mode="stretch_width",
        min_border_left=58,
        min_border_right=14,
        toolbar_location=None,
        tools="",
        background_fill_color=None,
        border_fill_color=None,
        outline_line_color=None,
    )
    names = {key: ColumnDataSource({"name": []}, name=f"names {key}") for key in panel.names}
    for drawn, grid, axis in ((plot.xaxis, plot.xgrid, panel.x), (plot.yaxis, plot.ygrid, panel.y)):
        drawn.axis_label, drawn.axis_label_text_font_style = axis.label, "normal"
        drawn.axis_line_color = drawn.major_tick_line_color = GREY
        drawn.minor_tick_line_color = None
        grid.visible = not panel.scale
        grid.grid_line_color, grid.grid_line_alpha = GREY, 0.15
        drawn.visible = bool(axis.label or axis.ticks)
        if axis.ticks:
            drawn.ticker, drawn.major_label_overrides = list(axis.ticks), dict(axis.ticks)
        elif axis.names:
            drawn.ticker = AdaptiveTicker(min_interval=1, desired_num_ticks=12)
            drawn.formatter = CustomJSTickFormatter(args={"names": names[axis.names]}, code=_TICK)
        else:
            drawn.ticker.desired_num_ticks = 4 if height < 200 or axis.hugs else 6
    if panel.y.low < 0 and not panel.scale and not panel.y.ticks:
        plot.add_layout(Span(location=0, dimension="width", line_color=GREY))
    mapper = LinearColorMapper(
        palette=interp_palette(panel.palette, 63), low=-1, high=1, name="scale"
    )
    if panel.scale:
        bar = ColorBar(
            color_mapper=mapper,
            title=panel.scale.label,
            background_fill_color=None,
            width=14,
            title_text_font_style="normal",
            name="bar",
        )
        plot.add_layout(bar, "right")

    for table in panel.tables:
        marks = [mark for mark in panel.marks if mark.table == table]
        columns: dict[str, Any] = {c: [] for mark in marks for c in (mark.x, mark.y, mark.z) if c}
        source = ColumnDataSource(columns, name=f"table {table}")
        renderers = [_draw(plot, mark, source, mapper) for mark in marks]
        if marks[0].y and marks[0].hover:
            plot.add_tools(_hover(panel, marks, renderers, names))
    return json_item(plot)
