"""The step that joins every answer into the one table of estimates, with their comparisons."""

from functools import partial
from itertools import product

import numpy as np
import polars as pl

from crossward.asking.subject import kept_file
from crossward.cohorts.places import Place
from crossward.compare.contrasts import contrasts
from crossward.compare.diagnosis import diagnose
from crossward.compare.matched import match
from crossward.compare.pooling import Members, pooled
from crossward.config.base import Section
from crossward.config.limits import Limits
from crossward.ledger import Ledger, kept_as
from crossward.questions.matching import MATCHING
from crossward.questions.repicking import REPICKING
from crossward.scorers import Depth, Scorer
from crossward.stats.utility import Books
from crossward.store import ESTIMATES, Store


class Comparison(Section):
    """A boundary, with the files of its answers."""

    boundary: str
    places: list[Place]
    scorers: list[Scorer]
    answers: list[str]
    pool: str | None = None  # that its targets join
    limits: Limits | None = (
        None  # only with a pool, so that elsewhere new limits rerun no comparison
    )

    @property
    def diagnosed(self) -> list[Scorer]:
        return [own for own in self.scorers if REPICKING.applies(own, self.places[0])]

    def inputs(self) -> list[str]:
        kept = (
            kept_file(question, place, scorer)
            for question, place, scorer in product((REPICKING, MATCHING), self.places, self.scorers)
            if question.applies(scorer, place)
        )
        return [*self.answers, *kept]


def gather(store: Store, comparisons: list[Comparison]) -> None:
    table = pl.concat(_compared(store, own) for own in comparisons)
    pools: dict[str, Members] = {}
    for own in comparisons:
        for place in own.places[1:] if own.pool else ():
            pools.setdefault(str(own.pool), []).append((own.boundary, place.cohort.name))
    if limits := next((own.limits for own in comparisons if own.limits), None):
        table = pl.concat([table, pooled(table, pools, limits)])
    # Repeated splits are a spread, never an interval.
    one_split = pl.when(pl.col("repeat").is_null())
    store.save(
        ESTIMATES, table.with_columns(low=one_split.then("low"), high=one_split.then("high"))
    )


def _compared(store: Store, own: Comparison) -> pl.DataFrame:
    places, ledger = {place.cohort.name: place for place in own.places}, Ledger()
    source, models = own.places[0].cohort.name, [*dict.fromkeys(s.name for s in own.scorers)]
    table = pl.concat(store.load(path).collect() for path in own.answers).sort(
        pl.col("model").replace_strict(models, range(len(models)), default=-1),
        pl.col("cohort").replace_strict([*places], range(len(places))),
        maintain_order=True,
    )

    def books(scorer: Scorer, cohort: str) -> Books:
        arrays = store.load(kept_file(REPICKING, places[cohort], scorer))
        return Books.of(lambda name: arrays[kept_as(scorer.keys, name)])

    for scorer in own.diagnosed:
        diagnose(ledger, table.filter(model=scorer.name), source, partial(books, scorer))
    with_rule = [s for s in own.scorers if s.has_rule and not s.ablation]
    audited_first = sorted(with_rule, key=lambda scorer: scorer.depth != Depth.FULL)
    contrasts(ledger, table, source, [str(scorer.name) for scorer in audited_first])
    by_name = {str(scorer.name): scorer for scorer in audited_first}

    def curve(place: Place, name: str, admissions: int) -> np.ndarray | None:
        if not MATCHING.applies(scorer := by_name[name], place):
            return None
        arrays = store.load(kept_file(MATCHING, place, scorer))
        return arrays.get(kept_as(scorer.keys, f"curve of {admissions}"))

    for name, place in places.items():
        match(ledger, table.filter(cohort=name), [*by_name], partial(curve, place))
    both = pl.concat([table.drop("draws"), ledger.table().drop("draws")])
    return both.with_columns(boundary=pl.lit(own.boundary))
