"""One invented hospital, written in each layout that other projects publish."""

import gzip
from datetime import datetime

import numpy as np
import polars as pl

from crossward.config.channels import dictionary

STAYS = 120


def hospital():
    """Its stays, and their rows. Times are minutes from admission, and a third of stays die."""
    draw = np.random.default_rng(0)
    length = draw.integers(20, 50, STAYS)
    stays = pl.DataFrame(
        {
            "stay": np.arange(STAYS) + 5001,
            "patient": np.arange(STAYS) // 2 + 801,
            "start": np.arange(STAYS) * 5000 + draw.integers(0, 1440, STAYS),
            "end": length * 60 + 30,
            "died": (np.arange(STAYS) % 2 == 1) & (np.arange(STAYS) % 3 > 0),
        }
    )
    rows = stays.with_columns(minute=pl.int_ranges(60, "end", 60)).explode("minute")
    near = rows["died"] & (rows["end"] - rows["minute"] <= 12 * 60)
    ill = near.to_numpy() + draw.normal(0, 0.6, rows.height)
    return stays, rows.with_columns(
        hr=(85 + 25 * ill).round(),
        resp=(18 + 5 * ill).round(),
        temp=(37 + ill).round(1),
        lactate=draw.uniform(0.5, 4, rows.height).round(1),
        score=(1 / (1 + np.exp(2 - 2 * ill))).round(4),
    )


def at(minutes=0):
    """The time this long after admission."""
    return datetime(2026, 1, 5) + pl.duration(minutes=pl.col("start") + minutes)


MINUTE, END = pl.col("minute"), pl.col("end")
FEMALE = pl.col("patient") % 2 == 0


def either(test, yes, no):
    return pl.when(test).then(pl.lit(yes)).otherwise(pl.lit(no))


def long(rows, codes):
    index = ["stay", "patient", "start", "minute"]
    return rows.unpivot(list(codes), index=index).with_columns(
        code=pl.col("variable").replace_strict(codes)
    )


def clif(folder):
    stays, rows = hospital()

    def utc(minutes=0):
        return at(minutes).dt.replace_time_zone("UTC")

    stay, patient = pl.col("stay").cast(pl.String), pl.col("patient").cast(pl.String)
    vitals = long(rows, {"hr": "heart_rate", "resp": "respiratory_rate", "temp": "temp_c"})
    tables = {
        "vitals": vitals.select(
            hospitalization_id=stay,
            recorded_dttm=utc(MINUTE),
            vital_category="code",
            vital_value="value",
        ),
        "labs": long(rows, {"lactate": "lactate", "hr": "sodium"}).select(
            hospitalization_id=stay,
            lab_collect_dttm=utc(MINUTE - 60),
            lab_result_dttm=utc(MINUTE),
            lab_category="code",
            lab_value_numeric="value",
        ),
        "hospitalization": stays.select(
            patient_id=patient,
            hospitalization_id=stay,
            admission_dttm=utc(),
            discharge_dttm=utc(END),
            age_at_admission=66,
            discharge_category=either("died", "Expired", "Home"),
        ),
        "patient": stays.unique("patient").select(
            patient_id=patient,
            race_category=pl.lit("Unknown"),
            ethnicity_category=pl.lit("Non-Hispanic"),
            sex_category=either(FEMALE, "Female", "Male"),
        ),
        "adt": pl.concat(
            stays.select(
                hospitalization_id=stay, in_dttm=utc(minutes), location_category=pl.lit(place)
            )
            for minutes, place in [(0, "ward"), (600, "icu")]
        ),
    }
    for name, table in tables.items():
        table.write_parquet(folder / f"clif_{name}.parquet")


def omop(folder):
    stays, rows = hospital()
    rows = rows.with_columns(temp=pl.col("temp") * 1.8 + 32)
    concepts = {"hr": 3027018, "resp": 3024171, "temp": 3020891, "lactate": 3047181, "score": 1}
    units = {"hr": 8541, "resp": 0, "temp": 9289, "lactate": 8753, "score": 0}
    clinic = stays.head(9).with_columns(pl.col("stay") + 9000, pl.col("start") - 1000, end=20)
    tables = {
        "measurement": long(rows, concepts).select(
            person_id="patient",
            measurement_concept_id="code",
            measurement_date=at(MINUTE).dt.date(),
            measurement_datetime=at(MINUTE),
            value_as_number="value",
            unit_concept_id=pl.col("variable").replace_strict(units),
            visit_occurrence_id=pl.when(pl.col("variable") != "lactate").then("stay"),
        ),
        "visit_occurrence": pl.concat([stays, clinic], how="vertical_relaxed").select(
            visit_occurrence_id="stay",
            person_id="patient",
            visit_concept_id=either(END > 20, 9201, 9202),
            visit_start_datetime=at(),
            visit_end_datetime=at(END),
        ),
        "person": stays.unique("patient").select(
            person_id="patient", gender_concept_id=either(FEMALE, 8532, 8507), year_of_birth=1960
        ),
        "death": stays.filter("died").select(
            person_id="patient", death_date=at(END).dt.date(), death_datetime=at(END)
        ),
    }
    for name, table in tables.items():
        table.write_csv(folder / f"{name}.csv", datetime_format="%F %T")


def eicu(folder):
    stays, rows = hospital()
    arterial = ["sao2", "systemicsystolic", "systemicdiastolic", "systemicmean"]
    cuff = ["noninvasivesystolic", "noninvasivediastolic", "noninvasivemean"]
    keys = {"patientunitstayid": "stay", "observationoffset": "minute"}
    tables = {
        "vitalPeriodic": rows.select(
            **keys,
            temperature="temp",
            heartrate="hr",
            respiration="resp",
            **dict.fromkeys(arterial),
        ),
        "vitalAperiodic": rows.select(**keys, **dict(zip(cuff, [120, 70, 87], strict=True))),
        "lab": long(rows, {"lactate": "lactate", "hr": "sodium"}).select(
            patientunitstayid="stay",
            labresultoffset=MINUTE - 60,
            labname="code",
            labresult="value",
            labresultrevisedoffset="minute",
        ),
        "patient": stays.select(
            patientunitstayid="stay",
            gender=either(FEMALE, "Female", "Male"),
            age=either(pl.col("stay") == 5001, "> 89", "66"),
            ethnicity=pl.lit("Other/Unknown"),
            hospitaladmitoffset=-200,
            unittype=pl.lit("MICU"),
            unitdischargeoffset="end",
            unitdischargestatus=either("died", "Expired", "Alive"),
            uniquepid=pl.format("002-{}", "patient"),
        ),
    }
    for name, table in tables.items():
        (folder / f"{name}.csv.gz").write_bytes(gzip.compress(table.write_csv().encode(), 1))


def seismometer(folder):
    stays, rows = hospital()
    rows.select(Id="stay", Time=at(MINUTE), Score="score").write_parquet(
        folder / "predictions.parquet"
    )
    pl.concat(
        stays.select(Id="stay", Type=pl.lit(kind), EventTime=at(minutes), Value=value)
        for kind, minutes, value in [("Admit", 0, 1.0), ("Sepsis", END, pl.col("died") * 1.0)]
    ).write_parquet(folder / "events.parquet")


def meds(folder):
    _, rows = hospital()
    codes = {"hr": "LOINC/8867-4", "resp": "LOINC/9279-1", "temp": "LOINC/8310-5"}
    events = long(rows, codes).select(
        subject_id="stay",
        time=at(MINUTE),
        code="code",
        numeric_value=pl.col("value").cast(pl.Float32),
    )
    for rest, split in enumerate(["train", "held_out"]):
        (folder / "data" / split).mkdir(parents=True)
        shard = events.filter(pl.col("subject_id") % 2 == rest).sort("subject_id", "time")
        shard.write_parquet(folder / "data" / split / "0.parquet")
    (folder / "metadata").mkdir()
    events.select("code").unique().write_parquet(folder / "metadata" / "codes.parquet")
    rows.select(
        subject_id="stay",
        prediction_time=at(MINUTE),
        boolean_value=pl.col("died") & (END - MINUTE <= 6 * 60),
        predicted_boolean_probability="score",
    ).write_parquet(folder / "predictions.parquet")


def kaggle(folder):
    _, rows = hospital()
    measured = {"HR": "hr", "Resp": "resp", "Temp": "temp", "Lactate": "lactate"}
    rows.select(
        **dict.fromkeys(dictionary()) | measured,
        Age=66,
        Gender=FEMALE.cast(pl.Int8),
        Unit1=1,
        Unit2=0,
        HospAdmTime=-2.5,
        ICULOS=MINUTE // 60,
        SepsisLabel=(pl.col("died") & (END - MINUTE <= 10 * 60)).cast(pl.Int8),
        Patient_ID=pl.col("stay") + either(pl.col("stay") > 5090, 100_000, 0),
    ).with_row_index("").write_csv(folder / "Dataset.csv")
