"""An attempt to work out each hidden count from all the shared files together."""

import json
import re
from itertools import permutations

import numpy as np
import polars as pl
import pytest

from crossward import inline
from crossward.ledger import KEYS
from crossward.load import validated
from crossward.plan import Plan
from runs import publish, shareable
from wards import COLUMNS, frame, invented

SMALL = range(1, 11)
# The shares that a reader can turn into counts, with the column that holds their denominator.
OF_CASES = ["sensitivity", "early_share", "only_early_share", "warned_before_treatment"]


def hospital(seed, count, *, rare=0):
    rows = frame(invented(seed, count)).with_columns(number=pl.col("csn").str.slice(1).cast(int))
    number = pl.col("number")
    return rows.with_columns(
        unit=pl.when(number < rare).then(pl.lit("Burns")).otherwise(pl.format("U{}", number % 2)),
        sex=pl.when(number % 3 == 0).then(pl.lit("F")).otherwise(pl.lit("M")),
        age=pl.when(number == 5).then(97),
        HR=pl.when(number == 7).then(181.0),
        risk=pl.when(number % 37 != 1).then("risk"),
    ).with_columns(  # a few cases are alerted only too early
        risk=pl.when((number % 41 == 2) & (pl.col("at") == pl.col("at").min().over("csn")))
        .then(9)
        .when(number % 41 == 2)
        .then(0)
        .otherwise("risk")
    )


@pytest.fixture(scope="module", params=range(6))
def run(request, tmp_path_factory):
    """The true estimates, and the folder that is shared."""
    seed, folder = request.param, tmp_path_factory.mktemp("shared")
    frames = {
        "north": hospital(seed, 500, rare=40),
        "south": hospital(seed + 50, 700, rare=4 + seed),
    }
    config = {
        "name": "private",
        "seed": seed,
        "resamples": 20,
        "sites": {name: {"path": name} for name in frames},
        "columns": COLUMNS | {"sex": "sex", "age": "age", "channels": ["HR"]},
        "models": {"vendor": {"kind": "given", "column": "risk", "threshold": 6 + seed % 2}},
        "alerts": {"tiers": {"team": 8, "same": 7}},
        "boundaries": {"move": {"source": "north", "target": "south"}},
        "limits": {"min_sensitivity": 0.7},
    }
    plan = Plan(validated(config, "test"))
    publish(shareable(config, frames), folder)
    tables = (pl.read_parquet(folder / f"{name}.parquet") for name in ("estimates", "curves"))
    return (
        inline.estimates(plan, inline.scored(plan, frames)),
        pl.concat(tables, how="diagonal"),
        folder,
    )


def counts(table):
    """Each share of cases that can be read, as (counted, the rest), by where it is."""
    rows = table.filter(pl.col("metric").is_in([*OF_CASES, "warned_ahead"])).drop_nulls(
        ["estimate", "events"]
    )
    keys = ("model", "cohort", "policy", "subgroup", "analysis", "metric", "x")
    return {
        tuple(row[key] for key in keys): (
            count := round(row["estimate"] * row["events"]),
            row["events"] - count,
        )
        for row in rows.to_dicts()
    }


def small_remainders(found):
    """Every small count that is a shared one, or one less another that is part of it."""
    yield from ((key, n) for key, pair in found.items() for n in pair if n in SMALL)
    parts = {"burden": ["remedy", "remedy_choice", "remedy_confirmation", "scored_only"]}
    parts["remedy"] = parts["burden"][1:3]
    nested = {("encounter", "sensitivity"): ["sensitivity", "early_share"]}
    nested |= {
        ("burden", "sensitivity"): ["warned_before_treatment"],
        ("burden", "early_share"): ["only_early_share"],
    }
    nested |= {("lead_time", "warned_ahead"): ["early_share"]}
    places = {}
    for key in found:
        places.setdefault(key[:4], []).append(key)
    for whole, part in (pair for keys in places.values() for pair in permutations(keys, 2)):
        of_the_rest = whole[5:] == part[5:] and part[4] in parts.get(whole[4], ())
        inside = part[4] == "burden" and part[5] in nested.get(whole[4:6], ())
        on_a_curve = whole[4:6] == part[4:6] and whole[6] is not None
        by_any_alert = whole[4:] == ("lead_time", "warned_ahead", 0) and part[4:6] == (
            "burden",
            "sensitivity",
        )
        if of_the_rest or inside or on_a_curve or by_any_alert:
            yield from ((part, n) for n in np.subtract(found[whole], found[part]) if n in SMALL)
    for key, pair in found.items():
        if main := (key[2] or "").startswith("tier=") and found.get((*key[:2], "frozen", *key[3:])):
            yield from ((key, n) for n in np.abs(np.subtract(main, pair)) if n in SMALL)
    for key, pair in found.items():  # a whole cohort, less the groups that are shown
        for column in ("unit", "sex") if key[3] == "all" else ():
            shown = [
                found[k]
                for k in found
                if k[:3] + k[4:] == key[:3] + key[4:] and k[3].startswith(column)
            ]
            left = np.subtract(pair, np.sum(shown, axis=0)) if shown else ()
            yield from ((key, n) for n in left if n in SMALL)


def test_no_group_is_the_only_one_withheld_in_its_column(run):
    rows = run[1].filter(
        pl.col("subgroup") != "all", pl.col("metric").is_in(OF_CASES), analysis="burden"
    )
    columns = rows.group_by("cohort", "metric", pl.col("subgroup").str.extract("^(.*?)="))
    hidden = columns.agg(pl.col("estimate").null_count())["estimate"]
    assert hidden.max() > 1 and 1 not in hidden


def test_no_share_nor_any_difference_of_two_gives_a_small_count(run):
    true, shared, _ = run
    assert len([*small_remainders(counts(true))]) > 20
    assert [*small_remainders(counts(shared))] == []
    assert len(counts(shared)) > 15


def test_the_table_by_stay_is_whole_or_gives_no_cell_away(run):
    true, shared, _ = run
    keys = {"analysis": "encounter", "model": "vendor", "cohort": "south", "policy": "frozen"}
    cells = true.filter(pl.col("metric").is_in(["sensitivity", "specificity"]), **keys)
    has_small = any(
        n in SMALL for count, of in cells["behind", "basis"].rows() for n in (count, of - count)
    )
    shown = set(shared.filter(**keys).drop_nulls("estimate")["metric"])
    assert not (has_small and shown & {"ppv", "npv", "number_needed_to_evaluate"})


def test_the_stays_alerted_less_those_that_are_shown_give_no_small_count(run):
    def left_over(table):
        keys = {"analysis": "burden", "policy": "frozen", "versus": None}
        rows = table.filter(pl.col(key).eq_missing(value) for key, value in keys.items())
        for own in rows.drop_nulls("events").partition_by("model", "cohort", "subgroup"):
            value, (stays, cases) = (
                dict(own["metric", "estimate"].rows()),
                own["admissions", "events"].row(0),
            )
            known = [
                value[name] for name in ("sensitivity", "false_alarm_share", "alerted_per_case")
            ]
            if None not in known:
                yield round(known[0] * cases * (known[2] - 1) - known[1] * (stays - cases))

    assert not set(left_over(run[1])) & set(SMALL)


def test_a_standardised_difference_does_not_give_a_small_unit(run):
    true, shared, _ = run
    balance = pl.col("metric").str.contains("smd|effective_share|propensity")
    assert true.filter(balance)["estimate"].count() > 4
    assert shared.filter(balance)["estimate"].count() == 0


def test_the_value_of_one_patient_is_in_no_file(run):
    true, shared, folder = run
    assert set(true.filter(pl.col("metric").is_in(["age_mean", "mean:HR"]))["estimate"]) == {
        97,
        181,
    }
    assert not shared.filter(pl.col("metric").is_in(["age_mean", "mean:HR"]))["estimate"].count()
    channels = json.loads((folder / "details.json").read_text())["channels"]
    assert not {97, 181} & {
        value for row in channels for value in row.values() if isinstance(value, float)
    }
    assert not re.search(r"\b(97\.0|181)\b", (folder / "tables/table1.csv").read_text())


def test_no_denominator_and_no_choosing_half_is_shared(run):
    shared = run[1]
    assert not shared["basis"].count() and not shared["behind"].count()
    assert not shared.filter(pl.col("analysis").str.contains("choice|go_live"))["estimate"].count()
    assert (
        not shared.select(*KEYS, "x")
        .filter(~pl.col("subgroup").str.contains("small"))
        .is_duplicated()
        .any()
    )
