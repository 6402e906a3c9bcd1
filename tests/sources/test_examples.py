"""Each example config, as written, on files in its layout."""

import zipfile
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from crossward.config.channels import dictionary
from crossward.config.inputs import Columns, Outcome, Site
from crossward.config.simulation import Simulation
from crossward.errors import InputError
from crossward.paths import ROOT
from crossward.sources.check import refuse_wrong_units
from crossward.sources.site import read_site
from sources.exports import counted, read, read_config, scores_by_hour, write

START = datetime(2026, 3, 14, 8)


def at(*hours):
    return [START + timedelta(hours=hour) for hour in hours]


def text(name):
    return (ROOT / "config" / "examples" / f"{name}.yaml").read_text(encoding="utf-8")


def example(name, folder):
    return {site: data for site, (data, _) in read_config(text(name), folder).items()}


def test_vendor_scores(tmp_path):
    rows = pl.DataFrame({"csn": "1", "scored_at": at(0, 1, 2), "risk": [2, 7, 9], "dept": "ICU"})
    rows.with_columns(sepsis_at=None).write_csv(tmp_path / "north.csv")
    rows.write_csv(tmp_path / "south.csv")
    write(tmp_path, "onsets.csv", "csn,sepsis_at\n1,2026-03-14 09:30")
    sites = example("vendor_scores", tmp_path)
    assert scores_by_hour(sites["north"]) == {0: 2, 1: 7, 2: 9}  # one id, but two sites' stays
    assert scores_by_hour(sites["south"]) == {0: 2, 1: 7}


def test_own_measurements(tmp_path):
    for site, temp in [("north", 37), ("south", 98.6)]:
        values = {"pulse": 80, "map": 70, "temp": temp, "creatinine": 1.0, "urine_ml": [50, -5]}
        rows = pl.DataFrame({"csn": 1, "charted_at": at(1, 2), **values})
        rows.write_parquet(tmp_path / f"{site}_flowsheet.parquet")
        write(
            tmp_path,
            f"{site}_stays.csv",
            "csn,mrn,admitted_at,discharged_at,aki_at,dept,age,sex,language,elective\n"
            "1,9,2026-03-14 08:00,2026-03-15 08:00,2026-03-14 11:30,ICU,70,F,Welsh,no",
        )
    for data in example("own_measurements", tmp_path).values():
        assert data.hours["Temp"].to_list() == pytest.approx([37, 37, None])
        assert data.hours["Urine"].to_list() == [50, None, None]
        assert data.admissions.select("onset", "group:language").row(0) == (3.5, "Welsh")


def test_seismometer(tmp_path):
    scores = pl.Series([0.1, 0.7, 0.2], dtype=pl.Float32)
    rows = pl.DataFrame({"Id": [1, 1, 2], "Time": at(0, 1, 0), "Score": scores})
    rows.write_parquet(tmp_path / "predictions.parquet")
    events = {"Id": [1, 1, 2], "Type": ["Admit", "Sepsis", "Sepsis"], "Value": [1.0, 1.0, 0.0]}
    pl.DataFrame(events | {"EventTime": at(0, 4, 3)}).write_parquet(tmp_path / "events.parquet")
    data = example("seismometer", tmp_path)["hospital"]
    assert data.admissions["onset"].to_list() == [4, None]
    assert data.hours["score:Score"].to_list() == [0.1, 0.7, None, None, 0.2]


def test_seismometers_contexts_and_values(tmp_path):
    keys = {"Id": [1, 1, 2, 3], "ContextId": [1, 2, 1, 1]}
    rows = pl.DataFrame(keys | {"Time": at(0, 50, 0, 0), "Score": 0.5})
    rows.write_parquet(tmp_path / "predictions.parquet")
    config = text("seismometer").replace(
        "{admission: Id,", "{admission: [Id, ContextId], patient: Id,"
    )

    def admissions(values, times):
        events = pl.DataFrame(keys | {"Type": "Sepsis", "EventTime": times, "Value": values})
        events.write_parquet(tmp_path / "events.parquet")
        return read_config(config, tmp_path)["hospital"][0].admissions

    for values in ([1.0, None, 0.0, None], [True, None, False, None]):
        found = admissions(values, [*at(2, 53, 4), None])
        assert found.select("id", "patient", "onset").rows() == [
            ("1/1", 0, 2),
            ("1/2", 0, 3),
            ("2/1", 1, None),
            ("3/1", 2, None),
        ]
    with pytest.raises(InputError, match=r"events\.parquet, row 4: EventTime is blank"):
        admissions([1, 1, 0, 1], [*at(2, 53, 4), None])


def meds_root(folder, rows):
    for name in ("data", "metadata"):
        (folder / name).mkdir()
    pl.DataFrame({"code": ["HR"]}).write_parquet(folder / "metadata" / "codes.parquet")
    names = ["subject_id", "time", "code", "numeric_value"]
    pl.DataFrame(rows, names, orient="row").write_parquet(folder / "data" / "0.parquet")
    long = {"code": "code", "value": "numeric_value"}
    return {"admission": "subject_id", "long": long, "channels": {"HR": "LAB//1"}}


def test_meds_codes_give_stays_and_their_facts(tmp_path):
    timed = [
        *[(1, 0, "ADMIT//EW", None), (1, 1, "LAB//1//bpm", 80), (1, 2, "LEAVE//HOME", None)],
        (1, 500, "LAB//1//bpm", 60),
        *[(1, 9000, "ADMIT//EW", None), (1, 9002, "LAB//1", 90), (1, 9001, "LAB//10", 5)],
        *[(1, 9003, "MEDS_DEATH//HOSP", None), (1, 9003, "LEAVE//DIED", None)],
        *[(2, 5, "ADMIT", None), (2, 6, "LAB//1", 70), (2, 7, "LEAVE", None)],
        (2, 30_000, "MEDS_DEATH", None),
    ]
    static = [(1, None, "GENDER//F", None), (1, datetime(1950, 6, 1), "MEDS_BIRTH", None)]
    columns = meds_root(tmp_path, [(who, *at(hour), *rest) for who, hour, *rest in timed] + static)
    codes = {"admitted": "ADMIT", "discharged": "LEAVE", "onset": "MEDS_DEATH"}
    codes |= {"born": "MEDS_BIRTH", "sex": "GENDER"}
    columns |= {key: {"code": code} for key, code in codes.items()}
    data = read(tmp_path, ".", columns=columns, scores=[])
    assert data.admissions.select("id", "patient", "onset", "sex", "age").rows() == [
        ("1#1", 0, None, "female", 75),
        ("1#2", 0, 3, "female", 76),
        ("2", 1, None, "unrecorded", None),
    ]
    assert data.hours["HR"].to_list() == [80, None, None, 90, 70, None]
    assert counted(data, "rows outside every stay") == counted(data, "events outside") == (0, 1)
    with pytest.raises(InputError, match="no row with the code DEATH"):
        read(tmp_path, ".", columns=columns | {"onset": {"code": "DEATH"}}, scores=[])


def test_meds_labels_and_deaths(tmp_path):
    rows = [(who, time, "LAB//1", 80.0) for who in (1, 2, 3) for time in at(0, 1)]
    columns = meds_root(tmp_path, [*rows, (2, *at(4), "MEDS_DEATH//HOSP", None)])
    labels = pl.DataFrame({"subject_id": [1, 2], "time": at(1, 1), "sick": [False, True]})
    labels.write_parquet(tmp_path / "labels.parquet")
    label = {"label": {"column": "sick", "lead": 24}}
    data = read(tmp_path, "data", outcomes="labels.parquet", columns=columns | label, scores=[])
    assert data.admissions["id"].to_list() == ["1", "2"]
    assert counted(data, "with no label") == (1, 2)
    assert "up to 24 hours earlier" in data.flow.filter(action="caution")["reason"].item()
    deaths = {"path": "data", "where": {"code": "MEDS_DEATH"}}
    data = read(tmp_path, "data", outcomes=deaths, columns=columns | {"onset": "time"}, scores=[])
    assert data.admissions["onset"].to_list() == [None, 4, None]


def test_meds(tmp_path):
    for subject, split in enumerate(["train", "held_out"]):
        (tmp_path / "data" / split).mkdir(parents=True)
        shard = {
            "subject_id": subject,
            "time": [None, datetime(1950, 1, 1), *at(0, 0, 1.5)],
            "code": ["GENDER//F", "MEDS_BIRTH", "LOINC/8867-4", "LOINC/9279-1", "LOINC/8867-4"],
            "numeric_value": pl.Series([None, None, 80, 18, 90], dtype=pl.Float32),
        }
        pl.DataFrame(shard).write_parquet(tmp_path / "data" / split / "0.parquet")
    predictions = {
        "subject_id": [0, 0, 1],
        "prediction_time": at(1, 2, 1),
        "boolean_value": [False, True, False],
        "predicted_boolean_probability": [0.1, 0.6, 0.2],
    }
    pl.DataFrame(predictions).write_parquet(tmp_path / "predictions.parquet")
    data = example("meds", tmp_path)["hospital"]
    assert data.admissions["onset"].to_list() == [8, None]
    assert data.hours.head(3).rows() == [
        (0, 0, 80, 18, None, None),
        (0, 1, None, None, None, 0.1),
        (0, 2, 90, None, None, 0.6),
    ]
    assert counted(data, "code that is not mapped") == (0, 4)


def test_yaib(tmp_path):
    keys = {"stay_id": 5, "time": [timedelta(hours=hour) for hour in range(12)]}
    pl.DataFrame(keys | {"hr": 80.0, "fio2": 50.0}).write_parquet(tmp_path / "dyn.parquet")
    pl.DataFrame(keys | {"label": np.arange(12) >= 2}).write_parquet(tmp_path / "outc.parquet")
    pl.DataFrame({"stay_id": 5, "age": 60, "sex": "Male"}).write_parquet(tmp_path / "sta.parquet")
    data = example("yaib", tmp_path)["cohort"]
    assert data.admissions.select("onset", "sex", "age").rows() == [(9, "male", 60)]
    assert data.hours.select("hour", "FiO2").rows() == [(hour, 0.5) for hour in range(1, 9)]


@pytest.fixture
def challenge(tmp_path):
    """Invented records as the Challenge's folders, Kaggle's CSV, and an entry's predictions."""
    rng, records = np.random.default_rng(0), []
    for folder in ("training_setA", "training_setB", "predictions"):
        (tmp_path / folder).mkdir()
    for number in [1, 2, 3, 100001, 100002, 100003]:
        hour = np.arange(12) + rng.integers(1, 4)
        values = {
            name: np.where(
                rng.random(12) < 0.5, rng.uniform(*channel.possible, 12).round(2), np.nan
            )
            for name, channel in dictionary().items()
        }
        unit = [np.nan, 0.0, 1.0][number % 3]
        facts = {"Age": 60.5, "Gender": number % 2, "Unit1": unit, "Unit2": 1 - unit}
        clock = {"HospAdmTime": -2.5, "ICULOS": hour, "SepsisLabel": (hour > 5) * (number % 2)}
        record, name = pl.DataFrame(values | facts | clock), f"p{number:06}.psv"
        record.write_csv(tmp_path / f"training_set{'AB'[number > 9]}" / name, separator="|")
        entry = pl.DataFrame({"PredictedProbability": hour / 100, "PredictedLabel": hour // 9})
        entry.write_csv(tmp_path / "predictions" / name, separator="|")
        records.append(record.with_row_index("Hour").with_columns(Patient_ID=number))
    pl.concat(records).fill_nan(None).with_row_index("").write_csv(tmp_path / "Dataset.csv")
    return tmp_path


def test_kaggles_csv_reads_as_the_challenges_files_do(challenge):
    for name, data in example("kaggle", challenge).items():
        settings = {"format": "physionet", "scores": [], "after_onset": "challenge"}
        records = read(challenge, f"training_set{name}", **settings)
        assert_frame_equal(data.hours, records.hours, check_exact=True)
        assert_frame_equal(data.admissions.drop("id"), records.admissions.drop("id"))


def test_challenge_predictions(challenge):
    for data in example("challenge_predictions", challenge).values():
        assert data.hours["score:PredictedProbability"].to_list() == [
            hour / 100 for hour in data.hours["hour"]
        ]
    write(challenge, "predictions/p000002.psv", "PredictedProbability|PredictedLabel\n0.1|0")
    with pytest.raises(InputError, match=r"p000002\.psv has 1 rows, but its record has 12"):
        example("challenge_predictions", challenge)
    (challenge / "predictions" / "p000002.psv").unlink()
    with pytest.raises(InputError, match=r"has no p000002\.psv"):
        example("challenge_predictions", challenge)


def test_records_are_found_in_kaggles_zip(challenge):
    (challenge / "downloads").mkdir()
    archive = challenge / "downloads" / "archive.zip"
    with zipfile.ZipFile(archive, "w") as packed:
        for file in challenge.glob("training_set?/*.psv"):
            packed.write(file, f"{file.parent.name}/{file.parent.name}/{file.name}")
    for folder in (archive, archive.parent):
        site = Site(format="physionet", path="training_setB").resolved(str(folder), Columns())
        assert site.files() == [str(archive)]
        data = read(folder, "training_setB", format="physionet", scores=[])
        assert data.admissions["id"].to_list() == ["p100001", "p100002", "p100003"]


def assert_survives_export(name, site, folder, after_onset):
    """Export a whole-hour site with timestamps, and read it back through the tabular reader."""
    whole, direct = (
        read_site(name, site, Outcome(after_onset=rule), scores=[], channels=dictionary())[0]
        for rule in ("challenge", after_onset)
    )
    admitted = pl.lit(START) + pl.duration(minutes=pl.col("admission").cast(pl.Int64) * 7)
    risk = (pl.col("admission") + pl.col("hour")).sin()
    whole.hours.join(whole.admissions, "admission").select(
        "unit",
        "HR",
        admission="id",
        time=admitted + pl.duration(hours="hour"),
        onset=admitted + pl.duration(seconds=(pl.col("onset") * 3600).round().cast(pl.Int64)),
        admitted=admitted,
        risk=risk,
    ).write_csv(folder / "export.csv")
    columns = {"admitted": "admitted", "unit": "unit", "channels": ["HR"]}
    back = read(folder, "export.csv", columns=columns, after_onset=after_onset)
    expected = direct.hours.select("admission", "hour", "HR", risk.alias("score:risk"))
    assert_frame_equal(back.hours, expected, check_exact=True)
    kept = ["admission", "id", "onset", "unit"]
    assert_frame_equal(back.admissions[kept], direct.admissions[kept], check_exact=True)
    assert_frame_equal(back.transfers, direct.transfers)


@pytest.mark.parametrize("after_onset", ["exclude", "challenge"])
def test_a_simulated_hospital_survives_export(tmp_path, after_onset):
    assert_survives_export("sim", Site(simulate=Simulation(admissions=300)), tmp_path, after_onset)


def test_hospital_b_survives_export(tmp_path, real_data):
    site = Site(format="physionet", path=str(real_data / "physionet2019" / "training_setB"))
    assert_survives_export("B", site, tmp_path, "challenge")


def test_deaths_in_the_eicu_demo_by_region(real_data):
    folder = real_data / "eicu-demo"
    stays = pl.read_csv(folder / "patient.csv", infer_schema_length=None)
    stays = stays.join(pl.read_csv(folder / "hospital.csv"), "hospitalid")
    minutes = pl.col("unitdischargeoffset")
    for name, (data, _) in read_config(text("eicu_deaths"), folder).items():
        own = stays.filter(pl.col("region").str.to_lowercase() == name)
        deaths = own.filter(unitdischargestatus="Expired")
        followed = deaths.filter(minutes > 0, minutes <= (169 + 12) * 60)
        onsets = data.admissions["onset"].drop_nulls().sort()
        assert onsets.to_list() == pytest.approx(sorted(followed["unitdischargeoffset"] / 60))
        left_out = data.flow.filter(action="left out")["admissions"].sum()
        assert data.admissions.height + left_out == own.height
        assert (
            left_out
            == (own["unitdischargeoffset"] < 0).sum() + (deaths["unitdischargeoffset"] == 0).sum()
        )
        assert 0.1 < data.admissions["treated"].is_not_null().mean() < 0.6


def test_the_third_site(real_data):
    config = text("eicu_third_site")
    sites = read_config(config, real_data)
    for name, counts in {"eicu_demo": (896, 63), "mimic_demo": (115, 1)}.items():
        data, summary = sites[name]
        assert (data.admissions.height, data.admissions["onset"].count()) == counts
        refuse_wrong_units(summary, list(dictionary()))
    undeclared = text("yaib").replace('{column: fio2, unit: "%"}', "fio2")
    _, summary = read_config(undeclared, real_data / "yaib-sepsis-demo" / "eicu_demo")["cohort"]
    with pytest.raises(InputError, match="most values of FiO2 are above"):
        refuse_wrong_units(summary, ["FiO2"])
