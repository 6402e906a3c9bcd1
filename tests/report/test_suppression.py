"""A private site's small counts cannot be read from what is shared, or worked out from it."""

import json
import re

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from crossward.disclosure.cells import small, to_hide
from crossward.disclosure.shareable import Shareable
from crossward.disclosure.suppression import MASKED, suppress
from crossward.ledger import KEYS
from crossward.schemas import FLOW
from crossward.sources.flow import AFTER_ONSET
from runs import publish

KEYED = [*KEYS, "x"]
COUNTS = pl.col("admissions"), pl.col("events"), pl.col("admissions") - pl.col("events")
IS_SMALL = pl.any_horizontal(count.is_between(1, 10) for count in COUNTS)


@pytest.fixture(scope="module")
def raw(audit, export):
    levels = ("English", "Spanish", "Polish")
    return audit(
        {
            "north": export(1200, 1, levels),
            "south": export(900, 2, levels, rare=(("MRN4471", 1), ("MRN5582", 3), ("Welsh", 30))),
            "clinic": export(80, 3, event_rate=0.06),
        },
        limits={"max_false_alarm_share": 0.9},
    )


@pytest.fixture(scope="module")
def shared(raw):
    return Shareable.of(**raw)


@pytest.fixture(scope="module")
def both(raw, shared):
    """Each true row, with what was shared of it under `_shared`."""
    return raw["estimates"].join(shared.estimates, on=KEYED, nulls_equal=True, suffix="_shared")


@pytest.mark.parametrize("seed", range(20))
def test_no_hidden_cell_of_a_partition_follows_from_the_total(seed):
    rng = np.random.default_rng(seed)
    for _ in range(50):
        events, others = (rng.choice([0, 1, 4, 10, 11, 60], rng.integers(2, 7)) for _ in range(2))
        cells = [(e + o, e, o) for e, o in zip(events, others, strict=False)]
        hidden = to_hide(cells)
        tiny = {index for index, cell in enumerate(cells) if any(map(small, cell))}
        assert tiny <= hidden and bool(hidden) == bool(tiny)
        if 0 < len(hidden) < len(cells):
            assert len(hidden) > 1
            assert not any(map(small, np.sum([cells[i] for i in hidden], axis=0)))


def test_the_smallest_other_cell_is_the_one_hidden():
    assert to_hide([(900, 90, 810), (40, 3, 37), (300, 30, 270)]) == {1, 2}


def test_no_small_count_is_shared(raw, shared):
    assert raw["estimates"].filter(IS_SMALL).height > 100
    assert shared.estimates.filter(IS_SMALL).is_empty()


def test_a_small_cell_has_no_rate_and_says_why(both):
    rates = both.filter(IS_SMALL, pl.col("model").is_not_null(), pl.col("metric") != "threshold")
    assert rates["estimate"].count() > 50
    assert rates["estimate_shared"].count() == rates["low_shared"].count() == 0
    assert rates["note_shared"].null_count() == 0


def test_what_is_not_withheld_is_unchanged(both):
    shown = both.filter(pl.col("estimate_shared").is_not_null(), analysis="performance")
    assert shown.height > 50
    assert shown["estimate"].equals(shown["estimate_shared"], check_names=False)


def test_subtraction_gives_no_small_count_of_a_subgroup(shared):
    rows = shared.estimates.filter(analysis="performance", metric="auroc", model="vendor")
    checked = 0
    for whole in rows.filter(pl.col("events").is_not_null(), subgroup="all").to_dicts():
        parts = rows.filter(pl.col("subgroup") != "all", cohort=whole["cohort"])
        for _, part in parts.group_by(pl.col("subgroup").str.extract("^(.*?)=")):
            for count in ("admissions", "events"):
                assert not small(whole[count] - part[count].sum())
                checked += part[count].null_count() > 0
    assert checked


def test_no_share_gives_a_small_count_of_those_warned_or_missed(raw, shared):
    def small_counts(estimates):
        warned = (pl.col("estimate") * pl.col("events")).round()
        few = warned.is_between(1, 10) | (pl.col("events") - warned).is_between(1, 10)
        return estimates.filter(few, metric="sensitivity").height

    assert small_counts(raw["estimates"]) > 10
    assert small_counts(shared.estimates) == 0


def test_a_bound_holds_the_true_share(both):
    bounded = both.filter(pl.col("bound_shared").is_not_null())
    assert bounded.height > 5
    for estimate, note, bound in bounded.select("estimate", "note_shared", "bound_shared").rows():
        side, percent = re.search(r"at (least|most) (\d+)%", note).groups()
        assert int(percent) == round(100 * bound)
        assert (100 * estimate - int(percent)) * (1 if side == "least" else -1) > -1e-9


def test_curves_are_coarser_and_keep_the_frozen_threshold(raw, shared):
    def grid(estimates):
        return set(estimates.filter(analysis="sweep")["x"])

    assert 0.05 in grid(shared.estimates)
    assert len(grid(shared.estimates)) <= len(grid(raw["estimates"])) / 2
    bins = shared.estimates.filter(metric="positive_hours", cohort="south")
    assert bins["estimate"].sum() == pytest.approx(1)
    assert (bins["estimate"] * bins["events"]).min() >= 11


def test_a_calibration_curve_never_hides_one_bin_alone(shared):
    bins = shared.estimates.filter(pl.col("events").is_null(), metric="observed")
    assert bins.height and bins["cohort"].value_counts()["count"].min() > 1


def test_a_gap_does_not_give_away_a_small_source(audit, export):
    raw = audit({"clinic": export(80, 3, event_rate=0.06), "north": export(1200, 1)})
    against = pl.col("versus").eq("clinic") & pl.col("model").is_not_null()
    assert raw["estimates"].filter(against)["estimate"].count() > 5
    shared = Shareable.of(**raw).estimates
    assert shared.filter(against)["estimate"].count() == 0
    away = shared.filter(analysis="performance", cohort="north", metric="auroc", subgroup="all")
    assert away["estimate"].count() == 2


def test_no_difference_has_a_withheld_side(audit, export):
    models = {
        name: {"kind": "given", "column": "risk", "threshold": threshold}
        for name, threshold in (("strict", 0.1), ("keen", 0.02))
    }
    frames = {"north": export(700, 1), "south": export(3000, 2)}
    rows = Shareable.of(**audit(frames, models=models)).estimates.filter(
        pl.col("analysis").is_in(["performance", "burden"]), policy="frozen"
    )
    keys = "model", "cohort", "subgroup", "metric"
    hidden = set(rows.filter(pl.col("estimate").is_null()).select(keys).rows())
    checked = set()
    for row in rows.filter(pl.col("versus").is_in(["north", "keen"])).to_dicts():
        measure, _, kind = row["metric"].rpartition("_")
        other = (row["model"], "north") if kind == "gap" else ("keen", row["cohort"])
        if (*other, row["subgroup"], measure) in hidden:
            assert row["estimate"] is None, row
            checked.add(row["metric"])
    assert checked >= {"sensitivity_gap", "sensitivity_difference", "utility_gap"}


def test_the_verdict_on_a_small_cohort_says_nothing_more(raw, shared):
    before, after = (found[1] for found in (raw["verdicts"], shared.verdicts))
    assert before["limits"] and before["units"]
    assert (after["cohort"], after["verdict"]) == ("clinic", "too little data")
    assert not after["limits"] and not after["units"]


def test_a_small_step_of_the_flow_hides_what_was_read(raw):
    steps = [("read", "all", 1003, 9040), ("left out", "few", 3, 40), ("kept", "rest", 1000, 9000)]
    flow = pl.DataFrame([("north", *step, False) for step in steps], FLOW, orient="row")
    shown = Shareable.of(**raw | {"flow": flow}).flow
    assert [(step["admissions"], step["rows"]) for step in shown] == [
        ("withheld", "withheld"),
        ("<11", "withheld"),
        ("1,000", "9,000"),
    ]


def test_the_rows_from_onset_on_do_not_give_away_a_few_cases(raw, shared):
    steps = {step["site"]: step["rows"] for step in shared.flow if step["reason"] == AFTER_ONSET}
    assert raw["flow"].filter(site="clinic", reason=AFTER_ONSET)["rows"].item() > 10
    assert steps["clinic"] == "withheld" and steps["north"].isdigit()


def test_a_public_site_is_left_as_it_is(raw):
    config = raw["config"]
    public = {name: site.model_copy(update={"public": True}) for name, site in config.sites.items()}
    estimates = suppress(raw["estimates"], config.model_copy(update={"sites": public}))
    assert_frame_equal(estimates, raw["estimates"])


def test_no_planted_id_or_folder_reaches_a_shared_file(raw, tmp_path):
    config = raw["config"]
    chosen = config.sites["north"].model_copy(update={"where": {"admission": ["CSN7712"]}})
    config = config.model_copy(update={"sites": config.sites | {"north": chosen}})
    assert raw["estimates"]["subgroup"].str.contains("MRN4471").any()
    publish(Shareable.of(**raw | {"config": config}), tmp_path)

    for file in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        text = pl.read_parquet(file).write_csv() if file.suffix == ".parquet" else file.read_text()
        assert not re.search("MRN4471|MRN5582|CSN77|/secret", text), file.name
    assert MASKED in (tmp_path / "estimates.csv").read_text()
    assert "&lt;11" in (tmp_path / "report.html").read_text()
    record = json.loads((tmp_path / "run.json").read_text())
    assert record["config"]["sites"]["north"]["path"] == "north.csv"


def test_a_metric_that_nothing_declares_is_withheld(raw):
    row = raw["estimates"].filter(metric="auroc", cohort="north", model="vendor")[0]
    new = row.with_columns(metric=pl.lit("oldest:MRN1"), subgroup=pl.lit("id=MRN1"), x=97.0)
    shared = suppress(pl.concat([raw["estimates"], new]), raw["config"])
    (found,) = shared.filter(pl.col("metric").str.starts_with("oldest")).to_dicts()
    assert found["status"] == "withheld" and "MRN1" not in str(found)
    assert {found[key] for key in ("estimate", "low", "high", "admissions", "events", "x")} == {
        None
    }
