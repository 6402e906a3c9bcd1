"""Small exports, written and read as a user's would be."""

import random
import textwrap
from datetime import datetime, timedelta

import polars as pl
import yaml
from polars.testing import assert_frame_equal

from crossward.config.channels import dictionary
from crossward.config.inputs import Columns, Outcome, Site
from crossward.load import validated
from crossward.schemas import GIVEN_SCORES, TRANSFERS
from crossward.sources.site import read_site


def write(folder, name, content):
    (folder / name).write_text(textwrap.dedent(content).lstrip("\n"), encoding="utf-8")
    return name


def read_with_summary(folder, path, *, after_onset="exclude", scores=("risk",), **settings):
    site = Site(path=path, **settings).resolved(str(folder), Columns())
    outcome = Outcome(after_onset=after_onset)
    return read_site("north", site, outcome, scores=list(scores), channels=dictionary())


def read(folder, path, **settings):
    data = read_with_summary(folder, path, **settings)[0]
    assert_consistent(data)
    return data


def read_text(folder, content, **settings):
    return read(folder, write(folder, "scores.csv", content), **settings)


def counted(data, words):
    """The admissions and rows of the one step of the flow whose reason has these words."""
    (step,) = [step for step in data.flow.rows() if words in step[2]]
    return step[3:5]


def scores_by_hour(data):
    return dict(data.hours.select("hour", "score:risk").rows())


def assert_same(one, other):
    assert_frame_equal(one.admissions, other.admissions, check_exact=True)
    assert_frame_equal(one.hours, other.hours, check_exact=True)


def read_config(text, folder):
    """Each site of a config, with the summary of its channels."""
    config = validated(yaml.safe_load(text), "the config", folder)
    scores = [model.column for model in config.models.values() if model.column]
    return {
        name: read_site(
            name,
            site,
            config.outcome,
            scores=scores,
            channels=dictionary() | config.channels,
        )
        for name, site in config.sites.items()
    }


def read_frame(frame, columns, outcome, *, name, scores):
    site = Site(path=name).resolved(None, columns)
    return read_site(name, site, outcome, scores=scores, channels=dictionary(), frame=frame)[0]


START = datetime(2026, 3, 1)
COLUMNS = {"admission": "csn", "time": "at", "onset": "onset_at"}
SPAN = {"admitted": "in_at", "discharged": "out_at"}


def hospital(seed=0, count=80, days=20):
    """Invented stays, two to a patient, and their hourly rows. The score rises towards onset."""
    rng, stays, rows = random.Random(seed), [], []
    for number in range(count):
        half = (days * 24 - 140) // 2
        begins = START + timedelta(hours=rng.randrange(half) + (number % 2) * (half + 70))
        hours = rng.randrange(30, 60)
        onset = rng.randrange(3, hours) if rng.random() < 0.4 else None
        times = [begins + timedelta(hours=hour) for hour in range(hours + 1)]
        stay = {"csn": f"{99_990 + number}", "mrn": f"P{number // 2}", "in_at": begins}
        stay |= {"out_at": times[-1], "onset_at": onset and times[onset]}
        stays.append(stay | {"sex": "FM"[number // 2 % 2], "dept": rng.choice(["ICU", "Ward"])})
        for hour, at in enumerate(times):
            rise = 3 * (onset is not None and onset - hour <= 8)
            risk = round(max(0, rng.gauss(3 + rise, 1.5)), 2)
            rows.append((stay["csn"], at, risk, rng.randrange(60, 140), rng.randrange(36, 40)))
    names = ["csn", "at", "risk", "pulse", "temp"]
    return pl.DataFrame(stays, schema_overrides={"onset_at": pl.Datetime}), pl.DataFrame(
        rows, names, orient="row"
    )


def saved(folder, **frames):
    for name, frame in frames.items():
        frame.write_csv(folder / f"{name}.csv", datetime_format="%Y-%m-%d %H:%M:%S")


def read_export(folder, rows, stays, *, columns=(), listed=False, **settings):
    """Rows beside a file of onsets or, if `listed`, beside a file of every stay."""
    saved(folder, rows=rows, stays=stays, onsets=stays.drop_nulls("onset_at")["csn", "onset_at"])
    tables = {"admissions": "stays.csv"} if listed else {"outcomes": "onsets.csv"}
    columns = COLUMNS | (SPAN if listed else {}) | dict(columns)
    return read(folder, **{"path": "rows.csv", "columns": columns} | tables | settings)


def cautions(data):
    return " ".join(data.flow.filter(action="caution")["reason"])


def assert_consistent(data):
    """What every reader promises of its flow, scores and transfers."""
    totals = data.flow.group_by("action").agg(pl.col("admissions", "rows").sum())
    total = {"left out": [0, 0]} | {action: counts for action, *counts in totals.rows()}
    assert [a + b for a, b in zip(total["left out"], total["kept"], strict=True)] == total["read"]
    assert data.scores.schema == GIVEN_SCORES
    assert data.scores.equals(data.scores.sort("column", "admission", "time"))
    for column in (name for name in data.hours.columns if name.startswith("score:")):
        own = data.scores.filter(column=column.removeprefix("score:"))
        binned = own.group_by("admission", hour=pl.col("time").ceil()).agg(pl.max("score"))
        binned = binned.cast({"hour": pl.Int32}).join(data.hours, ["admission", "hour"], "semi")
        assert sorted(binned.rows()) == data.hours["admission", "hour", column].drop_nulls().rows()
    assert data.transfers.schema == TRANSFERS
    assert data.transfers.filter(time=0)["unit"].to_list() == data.admissions["unit"].to_list()
    assert data.hours["admission"].unique().sort().equals(data.admissions["admission"])
