"""The report's few kinds of chart, in one theme that survives colour blindness and grey print."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt

from crossward.report import wording
from crossward.report.lookup import Value

Spec = dict[str, Any]
INK, MUTED, GRID = "#1c2530", "#5b6672", "#e6e9ed"
FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
# Okabe and Ito's colours. A series also has its own shape, so colour is never the only cue.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"]
SHAPES = ["circle", "square", "triangle-up", "diamond", "cross"]
MOST_SERIES = len(COLOURS)
WIDTH = 460  # of a panel with its labels
THEME = {
    "font": FONT,
    "aria": False,
    "background": "white",
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 13, "color": INK, "limit": WIDTH - 20, "offset": 8},
    "axis": {
        "labelFontSize": 11.5,
        "labelColor": INK,
        "labelOverlap": True,
        "labelSeparation": 6,
        "titleFontSize": 11.5,
        "titleFontWeight": "normal",
        "titleColor": MUTED,
        "titlePadding": 8,
        "gridColor": GRID,
        "domainColor": "#aab2bb",
        "tickColor": "#aab2bb",
        "tickCount": 5,
    },
    "legend": {
        "orient": "bottom",
        "title": None,
        "labelFontSize": 11.5,
        "labelColor": INK,
        "labelLimit": 170,
        "columns": 2,
        "offset": 10,
        "symbolOpacity": 1,
    },
}


@dataclass(frozen=True)
class Dot:
    group: str
    label: str
    series: str
    value: Value


def dots(
    title: str,
    axis: str,
    points: Sequence[Dot],
    reference: float | None = None,
    form: str | None = None,
) -> Spec | None:
    """Estimates and their intervals, one line each, under their groups' headings."""
    shown = [point for point in points if point.value]
    if not shown:
        return None
    series = list(dict.fromkeys(point.series for point in points))
    form = form or wording.form_of(shown[0].value.metric)
    ends = [end for p in shown for end in (p.value.estimate, p.value.low, p.value.high, reference)]
    low, high = _extent(ends)
    domain = [low - 0.04 * (high - low), high + 0.22 * (high - low)]  # room for the numbers

    lines: dict[str, dict[str, list[Dot]]] = {}
    for point in points:
        lines.setdefault(point.group, {}).setdefault(point.label, []).append(point)
    labels, headings, marks, gaps, y = [], [], [], [], 0.0
    for group, own in lines.items():
        if group:
            headings.append({"y": y + 12, "text": group})
            y += 22
        for label, line in own.items():
            drawn = [point for point in line if point.value]
            height = 13 * max(len(drawn), 1) + 9
            labels.append({"y": y + height / 2, "text": label, "edge": y})
            marks += [
                _mark(point.value, point.series)
                | {"y": y + 11 + 13 * index, "text": wording.bare(point.value, form).text}
                | {"end": point.value.estimate if point.value.high is None else point.value.high}
                for index, point in enumerate(drawn)
            ]
            if not drawn:
                gaps.append({"y": y + height / 2, "text": wording.reason(line[0].value)})
            y += height

    margin = min(190, 14 + round(6.3 * max(len(str(label["text"])) for label in labels)))
    width = WIDTH - margin - 20
    at = alt.Y("y:Q", scale=None)
    ticks = alt.Axis(format="~%" if form.endswith("%") else "~g", grid=False, title=axis)
    x = alt.X("value:Q", scale=alt.Scale(domain=domain, nice=False, zero=False), axis=ticks)
    colour, shape = _series(series)

    def text(rows: list[Spec], left: float, **style: Any) -> alt.Chart:
        return _of(rows).mark_text(align="left", x=left, **style).encode(y=at, text="text:N")

    layers = [
        _of(labels)
        .mark_rule(color=GRID, x=-margin, x2=width)
        .encode(y=alt.Y("edge:Q", scale=None)),
        _guide("x", reference),
        _of(marks).mark_rule(strokeWidth=1.6).encode(x="low:Q", x2="high:Q", y=at, color=colour),
        _of(marks).mark_point(**_POINT).encode(x=x, y=at, color=colour, shape=shape),
        _of(marks)
        .mark_text(align="left", dx=7, fontSize=10.5, color=MUTED)
        .encode(x="end:Q", y=at, text="text:N"),
        text(labels, -margin, fontSize=11.5, color=INK, limit=margin - 6),
        text(headings, -margin, fontSize=11.5, color=MUTED, fontWeight="bold", limit=WIDTH - 20),
        text(gaps, 4, fontSize=10.5, color=MUTED, fontStyle="italic", limit=width),
    ]
    return _panel(layers, title, width, y)


def curves(
    title: str,
    axes: tuple[str, str],
    lines: dict[str, list[Value]],
    *,
    forms: tuple[str, str] = ("~g", "~g"),
    guides: Sequence[Sequence[tuple[float, float]]] = (),
    log: tuple[bool, bool] = (False, False),
    joined: bool = True,
) -> Spec | None:
    """Each series along x, with intervals. `guides` are dashed lines to compare with."""
    marks = [
        _mark(value, name) | {"x": value.x}
        for name, values in lines.items()
        for value in values
        if value
    ]
    if not marks:
        return None
    x, y = (
        channel(
            f"{field}:Q",
            title=name,
            scale=alt.Scale(type="log" if logged else "linear", zero=False, padding=10, nice=False),
            axis=alt.Axis(format=form, **_log_ticks(marks, field) if logged else {}),
        )
        for channel, field, name, form, logged in zip(
            (alt.X, alt.Y), ("x", "value"), axes, forms, log, strict=True
        )
    )
    colour, shape = _series(list(lines))
    layers = [
        *map(_dashed, guides),
        _of(marks).mark_rule(opacity=0.55).encode(x="x:Q", y="low:Q", y2="high:Q", color=colour),
        _of(marks).mark_line(strokeWidth=1.6).encode(x=x, y=y, color=colour) if joined else None,
        _of(marks).mark_point(**_POINT | {"size": 36}).encode(x=x, y=y, color=colour, shape=shape),
    ]
    return _panel(layers, title, WIDTH - 80, 220)


def scatter(
    title: str,
    axes: tuple[str, str],
    points: Sequence[tuple[str, Value, Value]],
    *,
    names: list[str],
    level: float,
    diagonal: bool = False,
) -> Spec | None:
    """One named point each, with intervals both ways. Dashed lines mark `level`."""
    marks = [
        _mark(y, name) | {"x": x.estimate, "left": x.low, "right": x.high}
        for name, x, y in points
        if x and y
    ]
    if not marks:
        return None
    across = [mark[key] for mark in marks for key in ("x", "left", "right")]
    up = [mark[key] for mark in marks for key in ("value", "low", "high")]
    spans = [_extent([*ends, level]) for ends in ([across + up] * 2 if diagonal else [across, up])]
    scales = [alt.Scale(domain=list(span), zero=False, nice=False, padding=10) for span in spans]
    x, y = alt.X("x:Q", title=axes[0], scale=scales[0]), alt.Y("value:Q", title=axes[1])
    colour, shape = _series(names)
    bar = _of(marks).mark_rule(opacity=0.4)
    layers = [
        _dashed([(end, end) for end in spans[0]]) if diagonal else None,
        _guide("y", level),
        bar.encode(x="x:Q", y="low:Q", y2="high:Q", color=colour),
        bar.encode(x="left:Q", x2="right:Q", y="value:Q", color=colour),
        _of(marks)
        .mark_point(**_POINT | {"size": 90})
        .encode(x=x, y=y.scale(scales[1]), color=colour, shape=shape),
    ]
    return _panel(layers, title, WIDTH - 80, 280)


def bars(title: str, axes: tuple[str, str], shares: dict[str, list[Value]]) -> Spec | None:
    """Shares in bins that start at x, the series side by side."""
    marks = [
        _mark(value, name) | {"x": wording.number(value.x or 0, ".3g")}
        for name, values in shares.items()
        for value in values
        if value
    ]
    if not marks:
        return None
    chart = (
        _of(marks)
        .mark_bar()
        .encode(
            x=alt.X("x:O", sort=None, title=axes[0], axis=alt.Axis(labelAngle=0)),
            xOffset=alt.XOffset("series:N", sort=list(shares)),
            y=alt.Y("value:Q", title=axes[1], axis=alt.Axis(format="~%")),
            color=alt.Color(
                "series:N", scale=alt.Scale(domain=list(shares), range=["#b9c1ca", INK])
            ),
        )
    )
    return _panel([chart], title, WIDTH - 80, 150)


_POINT: Spec = {"filled": True, "size": 55, "opacity": 1}


def _of(rows: list[Spec]) -> alt.Chart:
    return alt.Chart({"values": rows})


def _mark(value: Value, series: str) -> Spec:
    return {"series": series, "value": value.estimate, "low": value.low, "high": value.high}


def _series(names: list[str]) -> tuple[alt.Color, alt.Shape]:
    """Past five series, colours and shapes come round again in new pairs."""
    legend: Spec = {} if len(names) > 1 else {"legend": None}
    shapes = [SHAPES[(i + i // MOST_SERIES) % MOST_SERIES] for i in range(len(names))]
    return (
        alt.Color("series:N", scale=alt.Scale(domain=names, range=COLOURS), **legend),
        alt.Shape("series:N", scale=alt.Scale(domain=names, range=shapes), **legend),
    )


def _guide(channel: str, at: float | None) -> alt.Chart | None:
    if at is None:
        return None
    encoding: Spec = {channel: "value:Q"}
    return _of([{"value": at}]).mark_rule(color=MUTED, strokeDash=[3, 3]).encode(**encoding)


def _dashed(points: Sequence[tuple[float, float]]) -> alt.Chart:
    line = _of([{"x": x, "value": y} for x, y in points])
    return line.mark_line(color=MUTED, strokeDash=[3, 3], strokeWidth=1).encode(
        x="x:Q", y="value:Q"
    )


def _log_ticks(marks: list[Spec], field: str) -> Spec:
    low, high = (math.log10(end) for end in _extent([mark[field] for mark in marks]))
    steps = (1, 3) if high - low > 2 else (1, 2, 5)
    powers = range(math.floor(low) - 1, math.ceil(high) + 1)
    return {"values": [step * 10**power for power in powers for step in steps]}


def _extent(values: Sequence[float | None]) -> tuple[float, float]:
    known = [value for value in values if value is not None]
    low, high = min(known), max(known)
    return low, high if high > low else low + 0.1


def _panel(layers: Sequence[alt.Chart | None], title: str, width: float, height: float) -> Spec:
    drawn = [layer for layer in layers if layer is not None and layer.data["values"]]
    chart = alt.layer(*drawn, title=alt.Title(title, frame="bounds"), width=width, height=height)
    return chart.to_dict(validate=False) | {"config": THEME}
