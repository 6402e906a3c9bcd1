"""Many sites: leaving each out, pooling in one run, and pooling separate runs."""

import json
import re

import numpy as np
import polars as pl
import pytest

from crossward import api, inline
from crossward.cli import main
from crossward.cohorts.records import Records
from crossward.compare import pooling
from crossward.config.limits import Limits
from crossward.config.simulation import Simulation
from crossward.disclosure import sharing
from crossward.disclosure.pooled import repooled
from crossward.errors import InputError
from crossward.load import validated
from crossward.models import scoring
from crossward.plan import Plan
from crossward.report.blocks import Table
from crossward.report.latex import latex
from crossward.report.lookup import Results
from crossward.report.sections import pooling as section
from crossward.sources.simulator import simulate
from crossward.stats.pooling import pool
from runs import CHANNELS, FAMILIES, edited, export, publish, shareable

SIZES = {"north": 600, "south": 500, "east": 450, "small": 180, "tiny": 50}
LARGE = ["north", "south", "east"]
GIVEN = {
    "name": "many",
    "resamples": 100,
    "outcome": {"name": "sepsis"},
    "sites": {name: {"path": name} for name in SIZES},
    "columns": {"admission": "csn", "time": "scored_at", "onset": "sepsis_at"},
    "models": {"vendor": {"kind": "given", "column": "risk", "threshold": 0.1}},
    "limits": {"min_sensitivity": 0.3, "max_alerts_per_100_days": 150},
    "boundaries": {"network": {"leave_one_out": list(SIZES)}},
}
FITTED = {
    "name": "many",
    "resamples": 20,
    "sites": {
        name: {"simulate": {"admissions": 300, "seed": seed, "channels": CHANNELS}}
        for seed, name in enumerate(LARGE)
    },
    "families": FAMILIES,
    "models": {"own": {"kind": "logistic", "features": "both"}},
}
AUROC = {"analysis": "performance", "subgroup": "all", "metric": "auroc", "model": "vendor"}


@pytest.fixture(scope="module")
def frames():
    return {
        name: export(admissions=size, seed=size, score_shift=index / 4)
        for index, (name, size) in enumerate(SIZES.items())
    }


@pytest.fixture(scope="module")
def private(frames):
    plan = Plan(validated(GIVEN, "test"))
    return inline.estimates(plan, inline.scored(plan, frames))


@pytest.fixture(scope="module")
def shared(frames):
    return shareable(GIVEN, frames)


@pytest.fixture(scope="module")
def folders(frames, tmp_path_factory):
    """Each hospital runs alone, with a seed of its own."""
    root = tmp_path_factory.mktemp("runs")
    for seed, name in enumerate(SIZES, 1):
        alone = GIVEN | {"sites": {name: {"path": name}}, "boundaries": {}, "seed": seed}
        sharing.write(shareable(alone, frames), root / name)
    return root


def pooled(table, metric, cohort="average"):
    return table.filter(analysis="pooled", cohort=cohort, metric=metric).row(0, named=True)


def pool_command(root, names, output, *flags):
    main(["pool", *(str(root / name) for name in names), "-o", str(output), *flags])
    return pl.read_parquet(output / "estimates.parquet")


def test_a_site_too_small_for_an_interval_counts_by_its_draws(private):
    sites = private.filter(pl.col("cohort").is_in(list(SIZES)), **AUROC)
    errors = private.filter(metric="standard_error:auroc")
    assert list(errors["cohort"]) == ["small", "tiny"] and sites["low"].null_count() == 2
    estimate, low, high = (sites[name].to_numpy() for name in ("estimate", "low", "high"))
    error = np.log(high / (1 - high) * (1 - low) / low) / 3.919928
    error[3:] = errors["estimate"].to_numpy() / (estimate * (1 - estimate))[3:]
    expected = 1 / (
        1 + np.exp(-np.array(pool(np.log(estimate / (1 - estimate)), error**2).prediction))
    )
    ahead = pooled(private, "auroc", "next site")
    assert (ahead["low"], ahead["high"]) == pytest.approx(tuple(expected))
    assert ahead["admissions"] == sites["admissions"].sum() and ahead["note"] is None


def test_the_chance_of_a_limit_at_the_end_of_the_range_is_one_in_forty(private):
    members = {"network": [(f"network: {name}", name) for name in SIZES]}
    ends = [pooled(private, name, "next site") for name in ("sensitivity", "alerts_per_100_days")]
    limits = Limits(min_sensitivity=ends[0]["low"], max_alerts_per_100_days=ends[1]["low"])
    table = pooling.pooled(private, members, limits)
    chances = table.filter(pl.col("metric").str.starts_with("chance_of_meeting:"))
    assert list(chances["estimate"]) == pytest.approx([0.975, 0.025])
    assert pooled(table, "chance_of_meeting_all", "next site")["high"] == pytest.approx(0.025)


def test_a_shared_average_says_nothing_of_a_withheld_site(shared, private):
    table = shared.estimates
    assert table.filter(cohort="tiny", **AUROC)["estimate"].item() is None
    assert not table.filter(cohort="tiny", analysis="standard_error")["estimate"].count()
    members = {"network": [(f"network: {name}", name) for name in [*LARGE, "small"]]}
    without = pooled(pooling.pooled(private, members, Limits()), "alerts_per_100_days")
    shown = pooled(table, "alerts_per_100_days")
    assert pooled(table, "sites:auroc")["estimate"] == 4
    assert shown["estimate"] in (None, without["estimate"]) and shown["events"] == without["events"]
    assert "Withheld at tiny" in section.networks(Results(shared))[0].answers["Left out"]


def test_a_source_of_several_sites_gives_none_away_by_subtraction(shared):
    rows = shared.estimates.filter(pl.col("metric") != "threshold")
    for holds_tiny in (pl.col("cohort") == "all but north", pl.col("versus") == "all but north"):
        assert len(rows.filter(holds_tiny)) and not rows.filter(holds_tiny)["estimate"].count()
    assert not shared.estimates.filter(cohort="all but north")["events"].count()
    others = rows.filter(cohort="all but tiny", model="vendor")
    assert others.filter(**AUROC)["estimate"].item()
    warned = {"analysis": "burden", "subgroup": "all", "metric": "sensitivity", "model": "vendor"}
    assert rows.filter(cohort="small", **warned)["estimate"].item() is None
    assert others.filter(**warned)["estimate"].item() is None
    assert not others.filter(pl.col("subgroup") != "all")["estimate"].count()


@pytest.mark.parametrize(("change", "shown"), [(-0.2, False), (0.2, True)])
def test_an_average_that_leaving_out_would_flatter_is_withheld(shared, change, shown):
    sites = shared.estimates.filter(pl.col("analysis") != "pooled")
    seen = pooling.pooled(sites, shared.config.pools, shared.config.limits)
    whole = seen.with_columns(pl.col("estimate", "low", "high") + change)
    table = repooled(whole, sites, shared.config)
    for metric, cohort in (("utility", "average"), ("chance_of_beating_silence", "next site")):
        assert (pooled(table, metric, cohort)["estimate"] is not None) == shown


def test_three_separate_runs_pool_as_one_run_does(folders, private, tmp_path):
    apart = pool_command(folders, LARGE, tmp_path / "out")
    members = {"network": [(f"network: {name}", name) for name in LARGE]}
    together = pooling.pooled(private, members, Limits())
    for metric in ("auroc", "utility", "alerts_per_100_days"):
        one, other = pooled(apart, metric), pooled(together, metric)
        width = other["high"] - other["low"]
        assert one["estimate"] == pytest.approx(other["estimate"], abs=width / 40)
        assert one["low"] == pytest.approx(other["low"], abs=width / 8)
    assert (tmp_path / "out/figures/forest.svg").exists()
    with pytest.raises(SystemExit, match="exists already"):
        pool_command(folders, LARGE, tmp_path / "out")


def rewritten(folders, name, to, edits):
    to.mkdir()
    record = json.loads((folders / name / "run.json").read_text())
    (to / "run.json").write_text(json.dumps(record | {"config": edited(record["config"], edits)}))
    (to / "estimates.parquet").write_bytes((folders / name / "estimates.parquet").read_bytes())
    return to


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("outcome.name", "death"),
        ("outcome.horizon", 12),
        ("outcome.after_onset", "challenge"),
        ("alerts.mute", 8),
        ("alerts.consecutive", 2),
        ("alerts.window", 24),
        ("utility.early", -24),
        ("models.vendor.threshold", 0.2),
    ],
)
def test_pool_names_the_difference(folders, tmp_path, key, value):
    other = rewritten(folders, "east", tmp_path / "other", {key: value})
    with pytest.raises(SystemExit, match=f"{key} is .*, but {value} in"):
        pool_command(folders, ["north", "south", other], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_pool_counts_no_site_twice_and_needs_three(folders, tmp_path):
    copy = rewritten(folders, "north", tmp_path / "copy", {})
    for third, message in (([copy], "same admissions"), (["north"], "same"), ([], "needs 3")):
        with pytest.raises(SystemExit, match=message):
            pool_command(folders, ["north", "south", *third], tmp_path / "out")


def test_pool_reads_a_released_folder_and_says_what_it_lacks(folders, tmp_path, capsys):
    old = rewritten(folders, "small", tmp_path / "old", {"alerts": {"mute": 0, "window": 12.0}})
    table = pl.read_parquet(old / "estimates.parquet").drop("status", "basis", "behind", "bound")
    table.filter(pl.col("analysis") != "standard_error").write_parquet(old / "estimates.parquet")
    found = pool_command(folders, [*LARGE, old, "tiny"], tmp_path / "out")
    assert pooled(found, "auroc")["note"] == "without tiny; weighted by cases alone: small"
    assert "Withheld at tiny: every figure" in capsys.readouterr().out


def test_the_first_screen_is_the_summary_and_the_rest_is_folded(shared, tmp_path):
    publish(shared, tmp_path)
    screen, _, folded = (
        (tmp_path / "report.html").read_text().partition('<details id="every-site">')
    )
    assert re.findall(r'<details class="memo (\w+)', screen) == ["network"]
    assert folded.count('<details class="memo') == len(SIZES)


def test_leaving_out_is_a_fit_on_the_others_that_never_sees_the_site():
    def scores(boundary, name):
        plan = Plan(validated(FITTED | {"boundaries": {"x": boundary}}, "test"))
        store, (source, target) = inline.scored(plan, {}), plan.places[name]
        members = Records(store, source).admissions
        assert dict(members.filter(fold=-1)["site"].value_counts().rows()) == pytest.approx(
            {"north": 90, "south": 90}, abs=3
        )
        assert len(members.unique(["site", "id"])) == len(members)
        return scoring.stored_model(store, target, plan.scorers[name][0]).coefficients

    pooled_source = {"source": ["north", "south"], "target": "east", "in_depth": False}
    assert scores({"leave_one_out": LARGE}, "x: east") == scores(pooled_source, "x")


def test_a_fit_on_sites_whose_ids_repeat_is_the_fit_with_distinct_ids():
    def rows(seed, prefix):
        data = simulate(Simulation(admissions=300, seed=seed, channels=CHANNELS))
        hours = data.hours.join(data.admissions.select("admission", "onset"), on="admission")
        ids = prefix + pl.col("admission").cast(str).str.zfill(4)
        return hours.select("onset", *CHANNELS, admission=ids, time="hour")

    def model(prefixes):
        frames = {name: rows(seed, prefixes[seed]) for seed, name in enumerate(LARGE)}
        move = {"source": ["north", "south"], "target": "east", "in_depth": False}
        keys = {"sites": {name: {"path": name} for name in LARGE}, "boundaries": {"x": move}}
        plan = Plan(validated(FITTED | keys | {"columns": {"channels": CHANNELS}}, "test"))
        store = inline.scored(plan, frames)
        return scoring.stored_model(store, plan.places["x"][1], plan.scorers["x"][0])

    assert model("aaa").coefficients == model("abc").coefficients


def test_given_scores_need_no_fit():
    plan = Plan(validated(GIVEN, "test"))
    assert not any(own.learner for each in plan.scorers.values() for own in each)


def test_where_each_site_is_a_source_there_is_a_grid(frames):
    moves = {one: {"source": one, "target": [o for o in LARGE if o != one]} for one in LARGE}
    moves = {name: own | {"in_depth": False} for name, own in moves.items()}
    shared = shareable(GIVEN | {"boundaries": moves, "resamples": 20}, frames)
    table = section.build(Results(shared)).blocks[-1]
    at_east = shared.estimates.filter(boundary="south", cohort="east", **AUROC)["estimate"].item()
    assert table.rows[1]["Source"] == "south" and table.rows[1]["At east"].text == f"{at_east:.3f}"


def test_targets_that_overlap_are_not_pooled():
    def pools(*units):
        targets = ["south", *({"site": "east", "unit": unit} for unit in units)]
        return validated(
            GIVEN | {"boundaries": {"x": {"source": "north", "target": targets}}}, ""
        ).pools

    assert pools("MICU", "SICU") and not pools("MICU", [])


@pytest.mark.parametrize(
    ("boundary", "message"),
    [
        ({}, "give `source`"),
        ({"leave_one_out": LARGE, "source": "north"}, "alone"),
        ({"leave_one_out": ["north", "north"]}, "each named once"),
        ({"leave_one_out": ["north", "suth"]}, "did you mean 'south'"),
    ],
)
def test_a_wrong_boundary_is_refused(boundary, message):
    with pytest.raises(InputError, match=message):
        validated(GIVEN | {"boundaries": {"x": boundary}}, "test")


def test_verdicts_are_of_sites_and_not_of_the_average(private):
    assert [entry["cohort"] for entry in api.verdicts(private)] == list(SIZES)


def test_latex_keeps_a_users_text_as_text():
    name = "[A&E] 50% \\input{x} $_#^~\n\nend"
    text = latex(Table("t", name, "", "", [], [{"Group": name, name: name}], groups=1), "")
    escaped = (
        r"{[}A\&E{]} 50\% \textbackslash{}input\{x\} \$\_\#\textasciicircum{}\textasciitilde{}"
    )
    assert text.count(escaped) == 5 and "\\input" not in text and "\n\n" not in text


@pytest.mark.parametrize("part", [["north", "south"], "north"])
def test_a_source_less_a_smaller_one_gives_no_unseen_site_away(frames, part, tmp_path):
    sources = {"whole": ["north", "south", "tiny"], "part": part}
    moves = {name: {"source": own, "target": "east"} for name, own in sources.items()}
    found = shareable(GIVEN | {"boundaries": moves}, frames)
    publish(found, tmp_path)
    table = found.estimates
    at_home = table.filter(pl.col("cohort") != "east", pl.col("metric") != "threshold")
    whole = at_home.filter(boundary="whole")
    assert len(whole) and not whole["estimate"].count() and not whole["events"].count()
    assert at_home.filter(boundary="part", **AUROC)["estimate"].item()
    assert table.filter(boundary="whole", cohort="east", **AUROC)["estimate"].item()
