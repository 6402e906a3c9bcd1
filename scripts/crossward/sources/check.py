"""The data check: each channel as a site records it, before anything is cleaned or fitted.

A summary is shared with the report, so it holds no extreme and its sentences hold no count.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from crossward.config.channels import Channel
from crossward.errors import InputError
from crossward.schemas import SiteData
from crossward.sources import units
from crossward.sources.flow import Flow

AGE = Channel(label="Age", unit="years", possible=(0, 120))
PERCENTILES = {"p1": 1, "p25": 25, "p50": 50, "p75": 75, "p99": 99}
STEPS = (1, 0.5, 0.1, 0.05, 0.01, 0.001)
SUMMARY = pl.Schema(
    {
        "site": pl.String,
        "channel": pl.String,
        "unit": pl.String,
        "recorded": pl.Float64,  # the share of hours; for age, of admissions
        "admissions": pl.Int64,  # with any value
        **dict.fromkeys(PERCENTILES, pl.Float64),  # null where so few values would show an extreme
        "precision": pl.Float64,  # the coarsest step that nine values in ten fall on; 0 if none
        "below": pl.Int64,
        "above": pl.Int64,
        "finding": pl.String,
        "wrong_unit": pl.String,
    }
)
MIN_ADMISSIONS = 11  # to show percentiles, or to compare sites on
MIN_BEYOND = 5  # values beyond a percentile, to show it
MIXED_SHARE = 0.02  # of impossible values, above which they are more than strays
RARER = 10  # times less often recorded than elsewhere
OTHER_SCALE = 2  # ratio of medians
FINER = 5  # ratio of precisions


def summarise(site: str, data: SiteData, channels: dict[str, Channel]) -> pl.DataFrame:
    """One row for each channel that the site holds, and one for age where it has any."""
    rows = [
        _summary(site, name, channel, data.hours)
        for name, channel in channels.items()
        if name in data.hours
    ]
    if data.admissions["age"].count():
        rows.append(_summary(site, "age", AGE, data.admissions))
    return pl.DataFrame(rows, SUMMARY)


def cleaned(site: str, data: SiteData, channels: dict[str, Channel]) -> SiteData:
    """The same data with impossible values missing, and counted in its flow."""
    flow = Flow(site, data.flow)

    def clean(table: pl.DataFrame, name: str, channel: Channel) -> pl.DataFrame:
        stray = units.impossible(table[name], channel).fill_null(False)
        flow.noted("impossible values, made missing", rows=stray.sum())
        return table.with_columns(table[name].set(stray, None)) if stray.any() else table

    hours = data.hours
    for name in channels.keys() & hours.columns:
        hours = clean(hours, name, channels[name])
    admissions = clean(data.admissions, "age", AGE)
    return replace(data, admissions=admissions, hours=hours, flow=flow.table())


def refuse_wrong_units(summary: pl.DataFrame, channels: list[str]) -> None:
    """Stop a model from being fitted to, or scored on, any of these channels in a wrong unit."""
    messages = summary.filter(pl.col("channel").is_in(channels))["wrong_unit"].drop_nulls()
    if len(messages):
        raise InputError(messages[0])


def compare(summaries: pl.DataFrame) -> pl.DataFrame:
    """Several sites' summaries, with what differs between sites added to `finding`.

    A site that holds channels gains a row for each one that only other sites hold.
    """
    sites = summaries.filter(pl.col("channel") != "age")["site"].unique(maintain_order=True)
    rows = []
    for (channel,), group in summaries.group_by("channel", maintain_order=True):
        found = group.to_dicts()
        absent = {"channel": channel, "unit": found[0]["unit"], "finding": "Never recorded."}
        absent |= dict.fromkeys(["recorded", "admissions", "below", "above"], 0)
        found += [absent | {"site": site} for site in sites if site not in group["site"]]
        for row in found:
            others = [other for other in found if other is not row]
            sentences = [row["finding"], *_differences(row, others)]
            rows.append(row | {"finding": " ".join(filter(None, sentences)) or None})
    return pl.DataFrame(rows, SUMMARY)


def _differences(row: dict, others: list[dict]) -> list[str]:
    def sites(chosen: list[dict]) -> str:
        return " and ".join(other["site"] for other in chosen)

    sentences = []
    others = [other for other in others if other["admissions"] >= MIN_ADMISSIONS]
    if commoner := [o for o in others if o["recorded"] >= RARER * row["recorded"] > 0]:
        sentences.append(f"Hardly recorded: a tenth as often as at {sites(commoner)}, or less.")
    if row.get("p50") is None or row["wrong_unit"]:
        return sentences
    others = [other for other in others if other["p50"] is not None and not other["wrong_unit"]]
    if rescaled := [other for other in others if _other_scale(row, other)]:
        sentences.append(f"On another scale than at {sites(rescaled)}; check the units.")
    elif finer := [o for o in others if row["precision"] >= FINER * max(o["precision"], 1e-4)]:
        sentences.append(f"Recorded less finely than at {sites(finer)}.")
    return sentences


def _other_scale(one: dict, other: dict) -> bool:
    """The middle halves do not overlap, and one median is a multiple of the other."""
    small, large = sorted([abs(one["p50"]), abs(other["p50"])])
    apart = one["p75"] < other["p25"] or other["p75"] < one["p25"]
    return apart and large > OTHER_SCALE * small > 0


def _summary(site: str, name: str, channel: Channel, table: pl.DataFrame) -> dict:
    recorded = table.select("admission", value=name).drop_nulls()
    values, admissions = recorded["value"], recorded["admission"].n_unique()
    below, above = (int(side.sum()) for side in units.outside(values, channel))
    row = {
        "site": site,
        "channel": name,
        "unit": channel.unit,
        "recorded": len(values) / table.height,
        "admissions": admissions,
        "below": below,
        "above": above,
    }
    if values.is_empty():
        return row | {"finding": "Never recorded."}
    finite = values.filter(values.is_finite()).to_numpy()
    if admissions >= MIN_ADMISSIONS and len(finite):
        found = np.percentile(finite, list(PERCENTILES.values()), method="nearest")
        for (key, percent), value in zip(PERCENTILES.items(), found, strict=True):
            if len(finite) * min(percent, 100 - percent) >= 100 * MIN_BEYOND:
                row[key] = float(f"{value:.6g}")
        if "p25" not in row:
            row.pop("p50", None)
    row["precision"] = _precision(finite[:: len(finite) // 100_000 + 1].astype(float))
    return row | _range_finding(site, name, channel, below, above, len(values))


def _precision(values: np.ndarray) -> float:
    for step in STEPS:
        off = np.abs(values - np.round(values / step) * step)
        if np.count_nonzero(off <= 2e-7 * np.abs(values)) >= 0.9 * len(values):
            return step
    return 0


def _range_finding(
    site: str, name: str, channel: Channel, below: int, above: int, count: int
) -> dict[str, str]:
    if not (below or above) or channel.possible is None:
        return {}
    side = "below and above" if below and above else "below" if below else "above"
    possible = f"{channel.possible[0]:g} to {channel.possible[1]:g} {channel.unit}".strip()
    where = f"{side} the possible range ({possible})"
    if below + above > max(count / 2, 2):
        fix = "Convert it in the export."
        if channel.converts:
            unit = next(iter(channel.converts))
            fix = (
                "Declare its unit under the site's `columns.channels`, "
                f'as in {name}: {{column: ..., unit: "{unit}"}}.'
            )
        return {
            "finding": f"Most values are {where}, so it seems to be in another unit.",
            "wrong_unit": f"Site {site}: most values of {name} are {where}. {fix}",
        }
    if below + above > max(count * MIXED_SHARE, 2):
        return {
            "finding": f"Many values are {where}, and are made missing: "
            "two units or two tests may be mixed."
        }
    return {"finding": f"A few values are {where}, and are made missing."}
