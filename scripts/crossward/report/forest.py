"""Charts of many sites: the forest plot, and the grid of source against target."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from crossward import wording
from crossward.estimates import Value
from crossward.report.charts import COLOURS, INK, MUTED, THEME, WIDTH, Spec

LINE, NUMBERS = 17, 46
SHADES = ["#f4f8fb", "#6db3dc"]
LEAST_SPAN = 0.2  # of the shades, so that a slight difference looks slight


def forest(
    title: str,
    sites: Mapping[str, Value],
    average: Value,
    next_site: Value,
    reference: float | None = None,
) -> Spec | None:
    """A line for each site, then for the pool. A small site is a hollow mark with no interval."""
    lines = [*sites.items(), ("Average", average), ("Next site", next_site)]
    known = [end for _, own in lines[:-2] for end in (own.estimate, own.low, own.high)]
    if not (ends := [end for end in [*known, reference] if end is not None]) or not any(known):
        return None
    # With three sites the last two ranges can be vast. They may widen the axis only so far.
    room = (max(ends) - min(ends)) or 0.1
    ends += [
        min(max(end, min(ends) - room), max(ends) + room)
        for _, own in lines[-2:]
        for end in (own.low, own.high)
        if end is not None
    ]
    left, right = min(ends) - 0.04 * room, max(ends) + 0.04 * room

    rows: list[Spec] = []
    for index, (label, own) in enumerate(lines):
        pooled = index >= len(sites)
        row: Spec = {"y": LINE * (index + 0.7) + 8 * pooled, "label": label, "pooled": pooled}
        row |= {"value": own.estimate, "number": wording.bare(own).text if own else ""}
        row |= {"colour": COLOURS[pooled], "fill": COLOURS[pooled] if own else "white"}
        row |= {"shape": "diamond" if pooled else "square", "size": 110 if pooled else 40}
        row["why"] = wording.reason(own) if own.estimate is None else ""
        if own.low is not None and own.high is not None:
            row |= {"low": max(own.low, left), "high": min(own.high, right)}
            row["cut"] = [(left, "left")] * (own.low < left) + [(right, "right")] * (
                own.high > right
            )
        rows.append(row)
    cut = [
        {"y": row["y"], "value": end, "shape": f"triangle-{side}"}
        for row in rows
        for end, side in row.pop("cut", ())
    ]

    margin = min(150, 12 + round(6.4 * max(len(label) for label, _ in lines)))
    width, height = WIDTH - margin - NUMBERS - 10, rows[-1]["y"] + LINE * 0.7
    form = "~%" if lines[0][1].form.endswith("%") or average.form.endswith("%") else ",~f"
    scale = alt.Scale(domain=[left, right], nice=False, zero=False)
    x = alt.X("value:Q", scale=scale, axis=alt.Axis(format=form, grid=False, title=None))
    y = alt.Y("y:Q", scale=None)
    colour, shape = alt.Stroke("colour:N", scale=None), alt.Shape("shape:N", scale=None)

    def text(own: list[Spec], field: str, at: float, **style: Any) -> alt.Chart:
        plain: Spec = {"align": "left", "fontSize": 11.5, "color": INK, "x": at}
        return _of(own).mark_text(**plain | style).encode(y=y, text=f"{field}:N")

    def bars(own: list[Spec], thickness: float) -> alt.Chart:
        ranged = _of([row for row in own if "low" in row]).mark_rule(strokeWidth=thickness)
        return ranged.encode(x="low:Q", x2="high:Q", y=y, stroke=colour)

    layers = [
        _of([{"value": reference}] * (reference is not None))
        .mark_rule(color=MUTED, strokeDash=[3, 3])
        .encode(x="value:Q"),
        bars(rows[:-1], 1.6),
        bars(rows[-1:], 5),
        _of(cut).mark_point(filled=True, color=INK, opacity=1).encode(x=x, y=y, shape=shape),
        _of([row for row in rows if row["value"] is not None])
        .mark_point(opacity=1, strokeWidth=1.4)
        .encode(
            x=x,
            y=y,
            stroke=colour,
            shape=shape,
            fill=alt.Fill("fill:N", scale=None),
            size=alt.Size("size:Q", scale=None),
        ),
        text(rows[:-2], "label", -margin, limit=margin - 6),
        text(rows[-2:], "label", -margin, fontWeight="bold"),
        text(rows, "number", width + NUMBERS, align="right", fontSize=11),
        text(rows, "why", 4, color=MUTED, fontStyle="italic", fontSize=10.5, limit=width),
    ]
    return _panel([own for own in layers if own.data["values"]], title, width, height)


def grid(title: str, names: Sequence[str], cells: Mapping[tuple[str, str], Value]) -> Spec | None:
    """Sources down and targets across. Darker is higher, and home has a border."""
    rows: list[Spec] = [
        {
            "source": source,
            "target": target,
            "value": own.number,
            "text": wording.bare(own, ".2f").text if own else wording.ABSENT,
        }
        for (source, target), own in cells.items()
    ]
    if not (shown := [row for row in rows if row["value"] is not None]):
        return None
    side, scale = min(52, max(26, 340 // len(names))), alt.Scale(domain=list(names))
    axis: Spec = {
        "domain": False,
        "ticks": False,
        "labelLimit": 100,
        "labelPadding": 5,
        "labelOverlap": False,
    }
    across = alt.Axis(orient="top", labelAngle=-40, labelAlign="left", **axis)
    place: Spec = {
        "x": alt.X("target:N", scale=scale, title="Scored at", axis=across),
        "y": alt.Y("source:N", scale=scale, title="Source", axis=alt.Axis(**axis)),
    }
    values = [row["value"] for row in shown]
    ends = [min(*values, max(values) - LEAST_SPAN), max(values)]
    shade = alt.Color("value:Q", scale=alt.Scale(domain=ends, range=SHADES), legend=None)
    home = [row for row in rows if row["source"] == row["target"]]
    layers = [
        _of(shown).mark_rect(stroke="white").encode(color=shade, **place),
        _of(home).mark_rect(filled=False, stroke=INK, strokeWidth=1.2).encode(**place),
        _of(rows).mark_text(fontSize=11, color=INK).encode(text="text:N", **place),
    ]
    return _panel(layers, title, side * len(names), min(side, 34) * len(names))


def _of(rows: Sequence[Mapping[str, Any]]) -> alt.Chart:
    return alt.Chart({"values": rows})


def _panel(layers: list[alt.Chart], title: str, width: float, height: float) -> Spec:
    chart = alt.layer(*layers, title=alt.Title(title, frame="bounds"), width=width, height=height)
    return chart.to_dict(validate=False) | {"config": THEME}
