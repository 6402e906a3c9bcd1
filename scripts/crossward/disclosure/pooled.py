"""Pooled figures that may be shared.

An average and all but one of its sites would give the last away. So what is shared is pooled again,
from the shared figures alone, and says nothing that those do not.
"""

from collections.abc import Iterator

import polars as pl

from crossward.compare import pooling
from crossward.compare.pooling import AVERAGE, POOLED
from crossward.compare.readings import Figure
from crossward.config.study import Config
from crossward.disclosure.sums import without_sums
from crossward.estimates import Estimates, Value
from crossward.ledger import CURVES, Note, Row, Status
from crossward.questions.pooling import CHANCE_OF_ALL, CHANCE_OF_USE, SITES
from crossward.wording import WITHHELD

FLATTERED = Note(f"{WITHHELD}: the sites that cannot be shown do worse", Status.WITHHELD)
NOTICEABLE = 0.1  # of the width of the average's interval


def repooled(private: pl.DataFrame, shared: pl.DataFrame, config: Config) -> pl.DataFrame:
    """`shared` has been suppressed, and has no pooled rows."""
    whole = Estimates(private.filter(analysis=POOLED).to_dicts())
    again = Estimates(pooling.pooled(shared, config.pools, config.limits).to_dicts())
    rows = [
        row
        for name, models in again.by("boundary").items()
        for model, own in models.by("model").items()
        for row in _unflattered(own, whole.where(boundary=name, model=model), config)
    ]
    return pl.concat([without_sums(shared, config), pl.DataFrame(rows, schema=CURVES)])


def _unflattered(shown: Estimates, whole: Estimates, config: Config) -> Iterator[Row]:
    hidden = {
        figure.name
        for figure in pooling.figures(config.limits)
        if _flatters(figure, *(own.one(figure.name, cohort=AVERAGE) for own in (shown, whole)))
    }
    judged = {"utility", *(bound.metric for _, bound, _ in config.limits.each())}
    rests_on = {CHANCE_OF_USE.name: {"utility"}, CHANCE_OF_ALL.name: judged}
    for row in shown.rows:
        kind, _, about = row["metric"].partition(":")
        if kind != SITES.name and hidden & rests_on.get(kind, {about or kind}):
            row = row | dict.fromkeys(("estimate", "low", "high")) | FLATTERED._asdict()
        yield row


def _flatters(figure: Figure, shown: Value, whole: Value) -> bool:
    if shown.estimate is None or whole.estimate is None:
        return False
    assert whole.low is not None and whole.high is not None
    gain = figure.better * (shown.estimate - whole.estimate)
    gain = gain if figure.better else abs(whole.estimate - 1) - abs(shown.estimate - 1)
    return gain > NOTICEABLE * (whole.high - whole.low)
