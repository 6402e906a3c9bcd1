"""Several sites' figures as one: their average, their spread, and the range for the next site.

It reads only rows of the estimates, so a run, its disclosure and `crossward pool` all share it.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from crossward.compare.readings import ALWAYS, WITH_A_LIMIT, Figure, completed, reading
from crossward.config.limits import Limits
from crossward.config.models import CLOCK
from crossward.estimates import Estimates
from crossward.ledger import CURVES, Row, Status
from crossward.metrics import Metric
from crossward.questions import pooling as metrics
from crossward.stats.pooling import FEWEST_SITES, Pooled, pool
from crossward.wording import listed

POOLED, AVERAGE, NEXT_SITE = "pooled", "average", "next site"
ANALYSES = ("performance", "burden", "calibration", "standard_error")
Members = list[tuple[str, str]]  # each site's boundary and cohort


def figures(limits: Limits) -> list[Figure]:
    limited = [bound.metric for _, bound, _ in limits.each()]
    return [*ALWAYS, *(own for own in WITH_A_LIMIT if own.name in limited)]


def by_model(table: pl.DataFrame, members: Members) -> dict[str, dict[str, Estimates]]:
    """The rows that pooling reads, by model and site."""
    read = table.filter(
        pl.col("analysis").is_in(ANALYSES), pl.col("model") != CLOCK, subgroup="all"
    )
    rows = Estimates(read.to_dicts())
    sites = {cohort: rows.where(boundary=boundary, cohort=cohort) for boundary, cohort in members}
    models = dict.fromkeys(model for own in sites.values() for model in own.by("model"))
    return {m: {site: own.where(model=m) for site, own in sites.items()} for m in models}


def pooled(table: pl.DataFrame, pools: Mapping[str, Members], limits: Limits) -> pl.DataFrame:
    """The rows of the analysis `pooled`, for each pool and model."""
    rows = [
        row | {"boundary": name, "model": model}
        for name, members in pools.items()
        for model, sites in by_model(table, members).items()
        for row in summary(sites, limits)
    ]
    return pl.DataFrame(rows, schema=CURVES)


def summary(sites: Mapping[str, Estimates], limits: Limits) -> list[Row]:
    """Of one model."""
    rows, fits = [], {}
    for figure in figures(limits):
        if any(own.where(metric=figure.name) for own in sites.values()):
            fit, own = _of_figure(figure, sites)
            rows += own
            if fit:
                fits[figure.name] = figure, fit
    rows += _chances(fits, limits)
    features = next((row["features"] for own in sites.values() for row in own.rows), None)
    return [row | {"analysis": POOLED, "subgroup": "all", "features": features} for row in rows]


def _of_figure(figure: Figure, sites: Mapping[str, Estimates]) -> tuple[Pooled | None, list[Row]]:
    read = {site: own for site, rows in sites.items() if (own := reading(figure, rows))}
    used = completed(read)
    remarks = {
        "without": [site for site in sites if site not in used],
        "weighted by cases alone:": [site for site in used if not read[site].variance],
    }
    note = "; ".join(f"{what} {listed(own, len(own))}" for what, own in remarks.items() if own)
    keys: Row = {"policy": figure.policy, "metric": figure.name, "note": note or None}
    for count in ("admissions", "events"):
        counts = [getattr(own.value, count) for own in used.values()]
        keys[count] = None if None in counts else sum(counts)

    def fact(metric: Metric, value: float) -> Row:
        name = metric.about(figure.name).name
        return keys | {"cohort": AVERAGE, "metric": name, "estimate": float(value)}

    rows = [fact(metrics.SITES, len(used))]
    if len(used) < FEWEST_SITES:
        why = {"note": f"under {FEWEST_SITES} sites have enough data", "status": Status.UNDEFINED}
        return None, [*rows, *(keys | why | {"cohort": name} for name in (AVERAGE, NEXT_SITE))]
    fit = pool(*np.array([(own.level, own.variance) for own in used.values()], float).T)
    for cohort, ends in ((AVERAGE, fit.interval), (NEXT_SITE, fit.prediction)):
        estimate, low, high = (float(figure.scale.back(end)) for end in (fit.mean, *ends))
        high = min(high, 1) if figure.name == "utility" else high  # no alerts win more
        rows.append(keys | {"cohort": cohort, "estimate": estimate, "low": low, "high": high})
    spread = fact(metrics.BETWEEN, fit.between**0.5), fact(metrics.HETEROGENEITY, fit.heterogeneity)
    return fit, [*rows, *spread]


def _chances(fits: dict[str, tuple[Figure, Pooled]], limits: Limits) -> Iterator[Row]:
    def chance(metric: str, limit: float, at_least: bool) -> float | None:
        if metric not in fits:
            return None
        figure, fit = fits[metric]
        with np.errstate(divide="ignore"):
            above = fit.chance_above(figure.scale.to(limit))
        return above if at_least else 1 - above

    def row(metric: Metric, estimate: float | None, **ends: float) -> Row:
        why = {"note": "a figure could not be pooled", "status": Status.UNDEFINED}
        own = {"cohort": NEXT_SITE, "policy": "frozen", "metric": metric.name, "estimate": estimate}
        return own | ends | (why if estimate is None else {})

    each = {"utility": chance("utility", 0, True)}
    yield row(metrics.CHANCE_OF_USE, each["utility"])
    for _, bound, limit in limits.each():
        own = chance(bound.metric, limit, bound.at_least)
        yield row(metrics.CHANCE_OF_MEETING.about(bound.metric), own)
        each[bound.metric] = own and min(own, each.get(bound.metric) or 1)
    known = [own for own in each.values() if own is not None]
    if any(limits.each()) and len(known) < len(each):
        yield row(metrics.CHANCE_OF_ALL, None)
    elif any(limits.each()):
        # A few sites cannot show how the figures move together, so this holds however they do.
        least = max(1 - sum(1 - own for own in known), 0)
        yield row(metrics.CHANCE_OF_ALL, least, low=least, high=min(known))
