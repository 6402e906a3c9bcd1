"""Can a classifier tell the two cohorts apart from a family alone?"""

from collections.abc import Mapping

import numpy as np
import polars as pl

from crossward import cohorts
from crossward.audit.ledger import Ledger
from crossward.config.boundaries import Design
from crossward.config.channels import Channel
from crossward.config.families import Family
from crossward.config.learners import PROBE
from crossward.features.build import at_common_precision, build
from crossward.models.fitted import predict
from crossward.models.learn import train
from crossward.models.matrix import Matrix
from crossward.schemas import ENOUGH_EVENTS, TOO_LITTLE
from crossward.stats.ranking import Ranking
from crossward.stats.resampling import bootstrap, stream

MOST_ADMISSIONS = 2500  # a side
MOST_HOURS = 30_000  # a side
TEST_SHARE = 0.3


def probe(
    ledger: Ledger,
    design: Design,
    admissions: Mapping[str, pl.DataFrame],
    hours: Mapping[str, pl.LazyFrame],
    families: Mapping[str, Family],
    channels: dict[str, Channel],
    resamples: int,
) -> None:
    """Twice, as recorded and at a common precision: much of a fingerprint can be decimals."""
    members = cohorts.members(design, admissions)
    for index, target in list(enumerate(design.cohorts))[1:]:
        rng = stream(design.seed, "probe", target.name)
        size = min(len(members[0]), len(members[index]), MOST_ADMISSIONS)
        rows = ledger.under(
            analysis="probe",
            cohort=target.name,
            versus=design.cohorts[0].name,
            admissions=len(members[index]),
            events=members[index]["onset"].count(),
        )
        if size < ENOUGH_EVENTS:
            rows.add("site_auc", np.array([np.nan]), note=TOO_LITTLE, basis=size)
            continue

        samples, recorded, rounded = [], [], []
        for side in (0, index):
            site = design.cohorts[side].site
            drawn = members[side][np.sort(rng.choice(len(members[side]), size, replace=False))]
            own = hours[site].filter(pl.col("admission").is_in(drawn["admission"].implode()))
            tables = own.select("admission", "hour", _any_of(channels)).collect(), admissions[site]
            sample = _sampled_hours(design, drawn, tables[0], rng)
            samples.append(sample.with_columns(away=side > 0))
            recorded.append(_features(*tables, families)[sample["row"]])
            rounded.append(
                _features(*at_common_precision(*tables, channels), families)[sample["row"]]
            )

        pooled = pl.concat(samples)
        pooled = pooled.with_columns(patient=pl.struct("away", "patient").rank("dense") - 1)
        weights = bootstrap(np.arange(pooled["patient"].n_unique()), resamples, rng)
        for metric, features in (("site_auc", recorded), ("site_auc_common_precision", rounded)):
            rows.add(
                metric, _site_auc(pl.concat(features), pooled, weights, design.seed), basis=size
            )


def _any_of(channels: Mapping[str, Channel]) -> pl.Expr:
    return pl.selectors.by_name(*channels, require_all=False)


def _sampled_hours(
    design: Design, drawn: pl.DataFrame, hours: pl.DataFrame, rng: np.random.Generator
) -> pl.DataFrame:
    counted = cohorts.counted_hours(design, drawn, hours)
    sample = counted[np.sort(rng.permutation(len(counted))[:MOST_HOURS])]
    stay = sample["stay"].to_numpy()
    test = cohorts.hold_out(drawn, TEST_SHARE, rng)[stay]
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
