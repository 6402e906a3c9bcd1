"""A feature at hour t depends on that stay's hours up to t, and on nothing else."""

from typing import get_args

import numpy as np
import polars as pl
import pytest

from crossward.config import families
from crossward.config.channels import dictionary
from crossward.config.families import RULES, Family, Feature, Transform, built_in
from crossward.features import build
from crossward.features.stays import Stays


def example(transform):
    plain = transform in families.FACTS or transform in families.BEDSIDE
    hours = 5 if transform in families.NEED_HOURS else None
    return Feature(transform=transform, channels=[] if plain else ["HR", "WBC"], hours=hours)


FAMILIES = {name: family for name, family in built_in(dictionary()).items() if not family.of}
FAMILIES |= RULES
FAMILIES["every_transform"] = Family(
    provenance="context", features=[example(name) for name in get_args(Transform)]
)


def bits(features):
    return features.fill_null(-12345).to_numpy().view(np.uint32)


def survives(site, family, kept):
    hours, admissions = site
    whole = build.build(hours, admissions, family, "f").filter(kept)
    return np.array_equal(
        bits(whole), bits(build.build(hours.filter(kept), admissions, family, "f"))
    )


def truncations(hours):
    rng = np.random.default_rng(1)
    for longest in (3, 20, 70, 200):
        last = rng.integers(longest, size=hours["admission"].max() + 1)
        yield hours["hour"].to_numpy() <= last[hours["admission"].to_numpy()]


@pytest.mark.parametrize("name", FAMILIES)
def test_truncated_stays_give_the_same_bits(site, name):
    assert all(survives(site, FAMILIES[name], kept) for kept in truncations(site[0]))


@pytest.mark.parametrize("name", FAMILIES)
def test_a_stay_alone_gives_the_same_bits(site, name):
    for stay in (0, 5, 15, 16):
        assert survives(site, FAMILIES[name], site[0]["admission"] == stay)


@pytest.mark.parametrize(
    "leak",
    [
        lambda values: values.backward_fill().over("admission"),
        lambda values: values.fill_null(values.mean().over("admission")),
        lambda values: values.forward_fill(),  # from the stay above
    ],
)
def test_a_leaky_feature_is_caught(site, monkeypatch, leak):
    monkeypatch.setattr(Stays, "last", lambda self, channel: leak(pl.col(channel)))
    assert not all(survives(site, FAMILIES["values"], kept) for kept in truncations(site[0]))


@pytest.mark.parametrize("name", FAMILIES)
def test_only_physiological_families_hold_measured_values(site, name):
    hours, admissions = site
    family = FAMILIES[name]
    other = hours.with_columns(pl.col(list(dictionary())) * 0.5)
    same = build.build(hours, admissions, family, "f").equals(
        build.build(other, admissions, family, "f")
    )
    assert same == (family.provenance != "physiological" and name != "every_transform")


@pytest.mark.parametrize("name", FAMILIES)
def test_writing_in_shards_changes_nothing(site, name, tmp_path, monkeypatch):
    hours, admissions = site
    paths = [tmp_path / f"{table}[1].parquet" for table in ("hours", "admissions", "out")]
    hours.write_parquet(paths[0])
    admissions.write_parquet(paths[1])
    monkeypatch.setattr(build, "SHARD_ROWS", 100)
    build.write(paths[0], paths[1], FAMILIES[name], name, paths[2])
    written = pl.read_parquet(paths[2], glob=False)
    assert written.equals(build.build(hours, admissions, FAMILIES[name], name))
    assert set(written.dtypes) == {pl.Float32}
