"""The report's few kinds of chart, in one theme that survives colour blindness and grey print."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import altair as alt

from crossward import wording
from crossward.estimates import Value

Spec = dict[str, Any]
INK, MUTED, GRID = "#1c2530", "#5b6672", "#e6e9ed"
FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
# Okabe and Ito's colours. A series also has its own shape, so colour is never the only cue.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"]
SHAPES = ["circle", "square", "triangle-up", "diamond", "cross"]
MOST_SERIES = len(COLOURS)
WIDTH = 460  # of a panel with its labels
SCREENFUL = 700
DAY = 86_400_000  # milliseconds
NUMBERS = 40  # the width of the column that repeats the estimates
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
        "labelLimit": 160,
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
    form = form or shown[0].value.form
    ends = [end for p in shown for end in (p.value.estimate, p.value.low, p.value.high, reference)]
    low, high = _extent(ends)
    domain = [low - 0.04 * (high - low), high + 0.04 * (high - low)]

    labels, headings, marks, gaps, y = [], [], [], [], 0.0
    for group, lines in _arranged(points).items():
        if group:
            headings.append({"y": y + 13, "text": group})
            y += 24
        for label, line in lines.items():
            height = 13 * len(line) + 9
            labels.append({"y": y + height / 2, "text": label, "top": y, "foot": y + height})
            labels[-1]["value"] = reference if all(point.value for point in line) else None
            for index, point in enumerate(line):
                entry = {"y": y + 11 + 13 * index, "text": wording.bare(point.value, form).text}
                if point.value:
                    marks.append(entry | _mark(point.value, point.series))
                else:
                    whose = f"{point.series}: " if point.series else ""
                    gaps.append(entry | {"text": whose + str(entry["text"])})
            y += height

    margin = min(180, 16 + round(6.1 * max(len(str(label["text"])) for label in labels)))
    width = WIDTH - margin - NUMBERS - 10
    at, top = alt.Y("y:Q", scale=None), alt.Y("top:Q", scale=None)
    ticks = alt.Axis(
        format="~%" if form.endswith("%") else "~g",
        grid=False,
        title=axis,
        orient="top" if y > SCREENFUL else "bottom",
    )
    x = alt.X("value:Q", scale=alt.Scale(domain=domain, nice=False, zero=False), axis=ticks)
    colour, shape = _series(series, marks)

    def text(rows: list[Spec], left: float, **style: Any) -> alt.Chart:
        plain: Spec = {"align": "left", "fontSize": 11.5, "color": INK, "x": left}
        return _of(rows).mark_text(**plain | style).encode(y=at, text="text:N")

    layers = [
        _of(labels).mark_rule(color=GRID, x=-margin, x2=width + NUMBERS).encode(y=top),
        _of([label for label in labels if label["value"] is not None])
        .mark_rule(**_DASHED)
        .encode(x="value:Q", y=top, y2="foot:Q"),
        _of(marks).mark_rule(strokeWidth=1.6).encode(x="low:Q", x2="high:Q", y=at, color=colour),
        _of(marks).mark_point(**_POINT, size=55).encode(x=x, y=at, color=colour, shape=shape),
        text(marks, width + NUMBERS, align="right", fontSize=11),
        text(labels, -margin, limit=margin - 6),
        text(headings, -margin, color=MUTED, fontWeight="bold", limit=WIDTH - 20),
        text(gaps, 4, fontSize=10.5, color=MUTED, fontStyle="italic", limit=width),
    ]
    return _panel(layers, title, width, y)


def _arranged(points: Sequence[Dot]) -> dict[str, dict[str, list[Dot]]]:
    """By group and label. A reason that a whole line or series shares is not repeated."""
    drawn = {point.series for point in points if point.value or point.value.bound}
    groups: dict[str, dict[str, list[Dot]]] = {}
    for point in points:
        if point.series in drawn and (point.value or point.value.note):
            groups.setdefault(point.group, {}).setdefault(point.label, []).append(point)
    for lines in groups.values():
        for label, line in lines.items():
            if not any(p.value for p in line) and len({wording.reason(p.value) for p in line}) == 1:
                lines[label] = [replace(line[0], series="" if line[1:] else line[0].series)]
    return groups


def curves(
    title: str,
    axes: tuple[str, str],
    lines: dict[str, list[Value]],
    *,
    forms: tuple[str, str] = ("~g", "~g"),
    guides: Sequence[Sequence[tuple[float, float]]] = (),
    baselines: dict[str, list[tuple[float, float]]] | None = None,
    log: tuple[bool, bool] = (False, False),
    joined: bool = True,
) -> Spec | None:
    """Each series along x, with intervals. Guides are dashed, as are a series' own baselines."""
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
    colour, shape = _series(list(lines), marks)
    layers = [
        *map(_dashed, guides),
        *(_dashed(line, name).encode(color=colour) for name, line in (baselines or {}).items()),
        _of(marks).mark_rule(opacity=0.55).encode(x="x:Q", y="low:Q", y2="high:Q", color=colour),
        _of(marks).mark_line(strokeWidth=1.6).encode(x=x, y=y, color=colour) if joined else None,
        _of(marks).mark_point(**_POINT, size=36).encode(x=x, y=y, color=colour, shape=shape),
    ]
    return _panel(layers, title, WIDTH - 80, 220)


def over_time(
    title: str,
    lines: dict[str, list[Value]],
    *,
    baseline: tuple[float, float],
    until: float,
    changes: dict[float, str],
    level: float | None = None,
) -> Spec | None:
    """Each series by date, in days from 1970. The baseline is shaded, and changes are marked."""
    marks = [
        _mark(value if value else Value(), name) | {"x": (value.x or 0) * DAY}  # empty: a gap
        for name, values in lines.items()
        for value in values
    ]
    if not any(value for values in lines.values() for value in values):
        return None
    form = next(value.form for values in lines.values() for value in values)
    span = [min(baseline[0] * DAY, *(mark["x"] for mark in marks)), until * DAY]
    ticks = alt.Axis(format="%-d %b %Y", grid=False, title=None)
    x = alt.X("x:T", scale=alt.Scale(type="utc", domain=span, padding=8), axis=ticks)
    y = alt.Y("value:Q", title=None, axis=alt.Axis(format="~%" if form.endswith("%") else ",~f"))
    colour, shape = _series(list(lines), marks)
    shaded = _of([{"x": baseline[0] * DAY, "x2": baseline[1] * DAY, "text": "baseline"}])
    marked = _of([{"x": day * DAY, "text": name} for day, name in changes.items()])
    label: Spec = {"align": "left", "dx": 3, "y": -9, "fontSize": 10.5}
    layers = [
        shaded.mark_rect(color=GRID, opacity=0.7).encode(x=x, x2="x2:T"),
        shaded.mark_text(**label, color=MUTED).encode(x=x, text="text:N"),
        marked.mark_rule(color=INK, strokeWidth=1.4).encode(x=x),
        marked.mark_text(**label, color=INK).encode(x=x, text="text:N"),
        _of([{"value": level}] * (level is not None)).mark_rule(**_DASHED).encode(y=y),
        _of(marks).mark_rule(opacity=0.55).encode(x=x, y="low:Q", y2="high:Q", color=colour),
        _of(marks).mark_line(strokeWidth=1.6).encode(x=x, y=y, color=colour),
        _of(marks).mark_point(**_POINT, size=30).encode(x=x, y=y, color=colour, shape=shape),
    ]
    return _panel(layers, title, WIDTH - 80, 140)


def scatter(
    title: str,
    axes: tuple[str, str],
    points: Sequence[tuple[str, Value, Value]],
    *,
    names: list[str],
    level: float,
    diagonal: bool = False,
) -> Spec | None:
    """Two AUCs for each name, with intervals both ways. A dashed line marks `level`."""
    marks = [
        _mark(y, name) | {"x": x.estimate, "left": x.low, "right": x.high}
        for name, x, y in points
        if x and y
    ]
    if not marks:
        return None
    across = [mark[key] for mark in marks for key in ("x", "left", "right")]
    up = [mark[key] for mark in marks for key in ("value", "low", "high")]
    ranges = [across + up] * 2 if diagonal else [[*across, 1], up]
    spans = [_extent([*ends, level]) for ends in ranges]
    scales = [alt.Scale(domain=list(span), zero=False, nice=False, padding=10) for span in spans]
    x, y = alt.X("x:Q", title=axes[0], scale=scales[0]), alt.Y("value:Q", title=axes[1])
    colour, shape = _series(names, marks)
    bar = _of(marks).mark_rule(opacity=0.4)
    layers = [
        _dashed([(end, end) for end in spans[0]]) if diagonal else None,
        _dashed([(end, level) for end in spans[0]]),
        bar.encode(x="x:Q", y="low:Q", y2="high:Q", color=colour),
        bar.encode(x="left:Q", x2="right:Q", y="value:Q", color=colour),
        _of(marks)
        .mark_point(**_POINT, size=90)
        .encode(x=x, y=y.scale(scales[1]), color=colour, shape=shape),
    ]
    return _panel(layers, title, WIDTH - 80, 280)


_DASHED: Spec = {"color": MUTED, "strokeDash": [3, 3], "strokeWidth": 1}
_POINT: Spec = {"filled": True, "opacity": 1}


def _of(rows: list[Spec]) -> alt.Chart:
    return alt.Chart({"values": rows})


def _mark(value: Value, series: str) -> Spec:
    return {"series": series, "value": value.estimate, "low": value.low, "high": value.high}


def _series(names: list[str], marks: list[Spec]) -> tuple[alt.Color, alt.Shape]:
    """Past five series, colours and shapes come round again in new pairs."""
    drawn = [name for name in names if any(mark["series"] == name for mark in marks)]
    columns = 3 if sum(map(len, drawn[:3])) < 50 else 2
    legend = alt.Legend(values=drawn, columns=columns) if len(names) > 1 else None
    shapes = [SHAPES[(i + i // MOST_SERIES) % MOST_SERIES] for i in range(len(names))]
    return (
        alt.Color("series:N", scale=alt.Scale(domain=names, range=COLOURS), legend=legend),
        alt.Shape("series:N", scale=alt.Scale(domain=names, range=shapes), legend=legend),
    )


def _dashed(points: Sequence[tuple[float, float]], series: str = "") -> alt.Chart:
    line = _of([{"x": x, "value": y, "series": series} for x, y in points])
    return line.mark_line(**_DASHED).encode(x="x:Q", y="value:Q")


def _log_ticks(marks: list[Spec], field: str) -> Spec:
    values = sorted({mark[field] for mark in marks})
    if all(value % 1 == 0 for value in values):  # a few sample sizes
        return {"values": values}
    low, high = map(math.log10, _extent(values))
    steps = (1,) if high - low > 3 else (1, 3) if high - low > 1.4 else (1, 2, 5)
    powers = range(math.floor(low) - 1, math.ceil(high) + 1)
    return {"values": [step * 10**power for power in powers for step in steps]}


def _extent(values: Sequence[float | None]) -> tuple[float, float]:
    known = [value for value in values if value is not None]
    low, high = min(known), max(known)
    return (low, high) if high > low else (low - abs(low) / 10, low or 0.1)


def _panel(layers: Sequence[alt.Chart | None], title: str, width: float, height: float) -> Spec:
    drawn = [layer for layer in layers if layer is not None and layer.data["values"]]
    chart = alt.layer(*drawn, title=alt.Title(title, frame="bounds"), width=width, height=height)
    return chart.to_dict(validate=False) | {"config": THEME}
