"""A user's own classifier and features, and a model that another run saved."""

import json
import textwrap

import numpy as np
import polars as pl
import pytest
import yaml

from crossward import api, inline, own_code, policies
from crossward.asking.subject import Subject
from crossward.cli import main
from crossward.cohorts.records import Records
from crossward.config.simulation import Simulation
from crossward.errors import InputError
from crossward.jobs.run import Run
from crossward.load import validated
from crossward.models import scoring
from crossward.sources.simulator import simulate
from runs import CHANNELS, SMALL, edited, pending, publish, run, shareable

BASE = edited(
    SMALL,
    {
        "resamples": 20,
        "sites.north.simulate.admissions": 400,
        "sites.south.simulate.admissions": 400,
        "boundaries": {"move": {"source": "north", "target": "south", "in_depth": False}},
    },
)
SPY = """
import numpy as np
seen = []
class Spy:
    def fit(self, values, label):
        seen.append(values)
    def predict_proba(self, values):
        risk = 1 / (1 + np.exp(-values[:, 0] / 100))
        return np.column_stack([1 - risk, risk])
"""


def own(estimator, **more):
    return {
        "models": {"m": {"kind": "sklearn", "estimator": estimator, "features": "both", **more}}
    }


def scored(config, folder=None):
    plan = Run(validated(config, "test", *[folder] * bool(folder)))
    return plan, inline.scored(plan, {})


def last_scores(plan, store):
    """Of the first model, at the last cohort."""
    (name,) = plan.places
    return Subject(Records(store, plan.places[name][-1]), plan.scorers[name][0]).whole.score


def written(folder, code):
    (folder / "mine.py").write_text(textwrap.dedent(code))
    return folder


def test_scikit_learns_logistic_regression_scores_as_ours_does(tmp_path):
    code = """
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    line = make_pipeline(StandardScaler(), LogisticRegression())
    """
    theirs = own("mine.py:line", params={"logisticregression__tol": "1e-8"})
    ours = {"models": {"m": {"kind": "logistic", "features": "both"}}}
    folder = written(tmp_path, code)
    first, second = (last_scores(*scored(BASE | models, folder)) for models in (theirs, ours))
    assert first == pytest.approx(second, abs=1e-3)


@pytest.mark.parametrize(
    "estimator",
    ["sklearn.discriminant_analysis.LinearDiscriminantAnalysis", "sklearn.svm.LinearSVC"],
)
def test_sampling_is_made_up_for(estimator):
    plan, store = scored(BASE | own(estimator, fit={"max_rows": 1500}, features="vitals"))
    rate = Records(store, plan.places["move"][1]).hours["label"].mean()
    assert 0.6 < last_scores(plan, store).mean() / rate < 1.7  # a third of the sample is positive


def test_seeds_are_set_and_params_are_typed():
    params = {
        "n_estimators": "3",
        "max_depth": "3",
        "bootstrap": "true",
        "class_weight": {"1": "2"},
    }
    forest = BASE | own("sklearn.ensemble.RandomForestClassifier", params=params)
    plan, store = scored(forest)
    model = scoring.stored_model(store, plan.places["move"][1], plan.scorers["move"][0])
    assert model.fill is None and model.estimator.class_weight == {1: 2}  # it takes missing values
    assert np.array_equal(last_scores(plan, store), last_scores(*scored(forest)))


@pytest.mark.parametrize(("first", "fills"), [("SimpleImputer", False), ("StandardScaler", True)])
def test_a_pipeline_gets_missing_values_only_if_it_takes_them(tmp_path, first, fills):
    code = f"""
    from sklearn.impute import SimpleImputer
    from sklearn.naive_bayes import GaussianNB
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    def make():
        return make_pipeline({first}(), GaussianNB())
    """
    plan, store = scored(BASE | own("mine.py:make"), written(tmp_path, code))
    model = scoring.stored_model(store, plan.places["move"][1], plan.scorers["move"][0])
    assert (model.fill is not None) == fills


def test_an_estimator_learns_and_fills_from_the_training_part_alone(tmp_path):
    plan, store = scored(BASE | own("mine.py:Spy"), written(tmp_path, SPY))
    source = Records(store, plan.places["move"][0])
    fold = source.admissions["fold"].to_numpy()[source.hours["stay"]]
    values = scoring.matrix_of(source, ["vitals", "orders"]).take(source.hours["row"].to_numpy())
    parts = [fold >= 0, *((fold >= 0) & (fold != held) for held in range(3))]
    for seen, part in zip(own_code.find(f"{tmp_path}/mine.py:seen"), parts, strict=True):
        rows = values[part]
        assert np.allclose(
            seen, np.where(np.isnan(rows), np.nanmean(rows, axis=0), rows), rtol=1e-3
        )


def test_an_estimator_that_reads_other_rows_is_refused(tmp_path):
    peeks = SPY.replace("values[:, 0]", "np.roll(values[:, 0], -1)")
    with pytest.raises(InputError, match=r"models\.m: an hour's score changes"):
        scored(BASE | own("mine.py:Spy"), written(tmp_path, peeks))


def test_a_failure_names_the_model_and_shows_the_users_line(tmp_path):
    with pytest.raises(InputError) as failure:
        scored(
            BASE | own("mine.py:Spy"), written(tmp_path, SPY.replace("seen.append", "1 / 0 + len"))
        )
    for words in ("models.m failed", 'mine.py", line 6', "1 / 0 + len", "ZeroDivisionError"):
        assert words in str(failure.value)
    assert "estimators.py" not in str(failure.value)


def test_an_edit_changes_the_digest_also_in_an_imported_file_but_a_comment_does_not(tmp_path):
    def digest(mine, beside):
        (tmp_path / "beside.py").write_text(beside)
        return own_code.digest(f"{written(tmp_path, mine)}/mine.py:make", "test")

    assert digest("import beside", "a = 1") == digest("import beside  # why", "a = 1")
    assert digest("import beside", "a = 1") != digest("import beside", "a = 2")


def with_feature(folder, body):
    feature = {"function": "mine.py:f", "channels": ["HR", "Lactate"]}
    edits = {
        "families.mine": {"provenance": "physiological", "features": [feature]},
        "models": {"m": {"kind": "logistic", "features": "mine"}},
    }
    code = f"import polars as pl\ndef f(stay):\n    return {body}"
    return scored(edited(BASE, edits), written(folder, code))


def test_an_own_feature_is_computed_stay_by_stay(tmp_path):
    plan, store = with_feature(tmp_path, "pl.col('HR').forward_fill().cum_max()")
    south = Records(store, plan.places["move"][1])
    expected = south.table("hours").select(pl.col("HR").forward_fill().cum_max().over("admission"))
    assert south.features("mine").collect().rows() == expected.collect().rows()
    assert str(tmp_path) not in plan.config.model_dump_json()


@pytest.mark.parametrize(
    "body",
    [
        "stay['Lactate'].backward_fill()",
        "stay['HR'].shift(-1)",
        "stay['HR'] - stay['HR'].mean()",
        "[len(stay)] * len(stay)",
    ],
)
def test_a_leaky_feature_is_refused_with_its_hour(tmp_path, body):
    with pytest.raises(InputError, match=r"mine.py:f looks ahead: its value at hour \d+"):
        with_feature(tmp_path, body)


def test_the_hour_is_the_one_that_differs(tmp_path):
    with pytest.raises(InputError, match="at hour 7 of"):
        with_feature(tmp_path, "pl.when(pl.col('hour') == 7).then(pl.col('hour').shift(-1))")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    sklearn = own("sklearn.naive_bayes.GaussianNB")["models"]
    edits = {"models": {"own": BASE["models"]["own"]} | sklearn, "alerts.mute": 4}
    plan, store = scored(edited(BASE, edits))
    table = inline.estimates(plan, store)
    policies.save(store, folder, plan.remedied, plan.config.all_channels)
    return folder / "private/policies/move/own/both/south.frozen.json", plan, store, table


def receiving(path):
    models = {"own": {"kind": "saved", "path": str(path)}}
    return BASE | {"sites": {"south": BASE["sites"]["south"]}, "models": models, "boundaries": {}}


def test_a_saved_model_gives_the_scores_and_alerts_of_the_run_that_made_it(exported, tmp_path):
    path, plan, store, before = exported
    again = scored(receiving(path))
    assert np.array_equal(last_scores(*again), last_scores(plan, store))
    shared = shareable(receiving(path))
    keys = {"analysis": "burden", "model": "own", "cohort": "south", "subgroup": "all"}
    then, now = (t.filter(**keys, metric="alerts_per_100_days") for t in (before, shared.estimates))
    assert now.select("estimate", "low").row(0) == then.select("estimate", "low").row(0)
    publish(shared, tmp_path)
    assert "not with how it did there" in (tmp_path / "report.html").read_text()
    assert str(path.parent) not in (tmp_path / "run.json").read_text()


def test_no_policy_is_saved_of_a_users_classifier(exported):
    assert [folder.name for folder in exported[0].parents[2].iterdir()] == ["own"]


@pytest.mark.parametrize(
    "edits",
    [
        {"recipe.stages": [{"kind": "sklearn", "pickle": "AAAA"}]},
        {"recipe.families.vitals.features": [{"function": "mine.py:f"}]},
        {"recipe.stages": [{"kind": "boosted", "columns": [], "booster": {}}]},
    ],
)
def test_a_file_with_code_or_damage_is_refused(exported, tmp_path, edits):
    (file := tmp_path / "model.json").write_text(
        json.dumps(edited(json.loads(exported[0].read_text()), edits))
    )
    for opening in (lambda: validated(receiving(file), ""), lambda: api.apply(file, {})):
        with pytest.raises(InputError, match="not a policy"):
            opening()


@pytest.fixture
def rows(tmp_path):
    hours = simulate(Simulation(admissions=30, seed=9, channels=CHANNELS)).hours
    frame = hours.select(
        "HR", "Temp", "Lactate", csn="=" + pl.col("admission").cast(str), time="hour"
    )
    frame.write_csv(tmp_path / "new.csv")
    return frame


def test_apply_from_the_shell_is_api_apply(exported, rows, tmp_path):
    columns = {"admission": "csn", "channels": CHANNELS}
    (tmp_path / "my.yaml").write_text(yaml.safe_dump({"columns": columns | {"unit": "ward"}}))
    command = [
        "apply",
        str(exported[0]),
        str(tmp_path / "new.csv"),
        "-o",
        str(tmp_path / "out.csv"),
    ]
    expected = api.apply(exported[0], rows, columns=columns)
    by_flags = ["--column", "admission=csn"]
    for flags in (["--config", str(tmp_path / "my.yaml")], [*by_flags, "--force"]):
        main([*command, *flags])
        found = pl.read_csv(tmp_path / "out.csv")
        assert found["score"].to_list() == pytest.approx(expected["score"].to_list())
        assert found["alert"].equals(expected["alert"]) and found["alert"].any()
        assert found["id"].equals("'" + expected["id"], check_names=False)
    with pytest.raises(SystemExit, match="exists already"):
        main([*command, *by_flags])
    with pytest.raises(SystemExit, match="one of the inputs"):
        main([*command[:-1], command[2], *by_flags, "--force"])


@pytest.mark.parametrize(
    ("last", "message"), [("time", "reads Lactate"), ("Lactate=lac", "no column .lac")]
)
def test_apply_refuses_an_input_that_is_unmapped_or_absent(exported, rows, tmp_path, last, message):
    rows.drop("Lactate").write_csv(tmp_path / "new.csv")
    flags = [f"--column={pair}" for pair in ("admission=csn", last)]
    with pytest.raises(SystemExit, match=message):
        main(["apply", str(exported[0]), str(tmp_path / "new.csv"), *flags])
    with pytest.raises(InputError, match="Lactate"):
        api.apply(
            exported[0], rows.drop("Lactate"), columns={"admission": "csn", "channels": CHANNELS}
        )


@pytest.mark.slow
def test_the_workflow_reruns_only_the_fits_of_an_edited_file(exported, tmp_path):
    models = {"line": {"kind": "logistic", "features": "vitals"}} | own("mine.py:Spy")["models"]
    config = BASE | {"models": models | receiving(exported[0])["models"]}
    run(written(tmp_path, SPY), config)
    assert not any(
        b"pickle" in f.read_bytes() for f in tmp_path.glob("results/*/private/policies/**/*.json")
    )
    jobs = pending(written(tmp_path, SPY.replace("100", "90")), config)
    assert {job for job in jobs if job.startswith(("fit", "features"))} == {"fit/move/north/m/both"}
    assert not [job for job in jobs if job.endswith(("/line", "/own"))]
