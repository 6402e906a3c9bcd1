"""Can a classifier tell the two cohorts apart from a family alone?"""

from collections.abc import Mapping

import numpy as np
import polars as pl

from crossward.asking.question import About, Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts import splits
from crossward.cohorts.places import Design, Place
from crossward.cohorts.records import counted_hours
from crossward.config.channels import Channel
from crossward.config.families import Family
from crossward.config.learners import PROBE
from crossward.features.build import at_common_precision, build
from crossward.ledger import ENOUGH_EVENTS, LITTLE_DATA, Ledger
from crossward.metrics import Metric, Shown
from crossward.models.fitted import predict
from crossward.models.learn import train
from crossward.models.matrix import Matrix
from crossward.scorers import Scorer
from crossward.stats.ranking import Ranking
from crossward.stats.resampling import bootstrap, stream

MOST_ADMISSIONS = 2500  # a side
MOST_HOURS = 30_000  # a side
TEST_SHARE = 0.3
AS_RECORDED = Metric(
    "site_auc", "Site AUC", "How well a family tells a target's hours from home's", Shown.FREELY
)
ROUNDED = Metric(
    "site_auc_common_precision",
    "Site AUC, common precision",
    "The same, with both sides' values rounded alike",
    Shown.FREELY,
)


def run(
    ledger: Ledger, subject: Subject, *, all_channels: dict[str, Channel], resamples: int
) -> None:
    """Twice, as recorded and at a common precision: much of a fingerprint can be decimals."""
    source, target, design = subject.source.records, subject.records, subject.place.design
    families, rng = dict(subject.scorer.families), stream(design.seed, "probe", target.name)
    read = (name for family in families.values() for name in family.reads)
    channels = {name: all_channels[name] for name in read if name in all_channels}
    size = min(len(source.admissions), len(target.admissions), MOST_ADMISSIONS)
    rows = ledger.under(analysis="probe", versus=source.name).on(target)
    if size < ENOUGH_EVENTS:
        rows.add(AS_RECORDED, np.array([np.nan]), note=LITTLE_DATA, basis=size)
        return

    samples, recorded, rounded = [], [], []
    for side in (source, target):
        drawn = side.admissions[np.sort(rng.choice(len(side.admissions), size, replace=False))]
        own = side.table("hours").filter(pl.col("admission").is_in(drawn["admission"].implode()))
        hours = own.select("admission", "hour", pl.selectors.by_name(*channels, require_all=False))
        tables = hours.collect(), drawn
        sample = _sampled_hours(design, drawn, tables[0], rng)
        samples.append(sample.with_columns(away=side is target))
        recorded.append(_features(*tables, families)[sample["row"]])
        rounded.append(_features(*at_common_precision(*tables, channels), families)[sample["row"]])

    pooled = pl.concat(samples)
    pooled = pooled.with_columns(patient=pl.struct("away", "patient").rank("dense") - 1)
    weights = bootstrap(np.arange(pooled["patient"].n_unique()), resamples, rng)
    for metric, features in ((AS_RECORDED, recorded), (ROUNDED, rounded)):
        rows.add(metric, _site_auc(pl.concat(features), pooled, weights, design.seed), basis=size)


def _sampled_hours(
    design: Design, drawn: pl.DataFrame, hours: pl.DataFrame, rng: np.random.Generator
) -> pl.DataFrame:
    counted = counted_hours(design, drawn, hours)
    sample = counted[np.sort(rng.permutation(len(counted))[:MOST_HOURS])]
    stay = sample["stay"].to_numpy()
    test = splits.hold_out(drawn, TEST_SHARE, rng)[stay]
    return sample.with_columns(test=test, patient=drawn["patient"][stay])


def _features(
    hours: pl.DataFrame, admissions: pl.DataFrame, families: Mapping[str, Family]
) -> pl.DataFrame:
    parts = (build(hours, admissions, family, name) for name, family in families.items())
    return pl.DataFrame([column for part in parts for column in part])


def _site_auc(
    features: pl.DataFrame, hours: pl.DataFrame, weights: np.ndarray, seed: int
) -> np.ndarray:
    away, test, patient = (hours[name].to_numpy() for name in ("away", "test", "patient"))
    matrix = Matrix([features])
    models = train(matrix, np.flatnonzero(~test), away[~test], PROBE, seed=seed)
    score = predict(matrix, np.flatnonzero(test), models)
    return Ranking(score, away[test], patient[test], len(weights)).auroc(weights)


def _fitted_on_one_family(scorer: Scorer, place: Place) -> bool:
    alone = scorer.features in dict(scorer.families) or not scorer.has_rule
    return bool(scorer.learner) and alone and not place.is_source


SITE_PROBE = Question(
    "probe", run, about=About.FEATURES, when=_fitted_on_one_family, needs=Need.SOURCE, fits=True
)
