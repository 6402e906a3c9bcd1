import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest

from crossward.config.channels import dictionary
from crossward.errors import InputError
from crossward.schemas import ADMISSIONS, FLOW, HOURS
from crossward.sources import physionet

CHANNELS = list(dictionary())
USUAL = {"Age": 60, "Gender": 1, "Unit1": 1, "Unit2": 0, "HospAdmTime": -2.5, "SepsisLabel": 0}


def write(folder, stem, **columns):
    columns = {**dict.fromkeys(CHANNELS, np.nan), **USUAL, "ICULOS": [1, 2, 3], **columns}
    pd.DataFrame(columns).to_csv(folder / f"{stem}.psv", sep="|", na_rep="NaN", index=False)


def test_records_become_admissions_and_hours(tmp_path):
    write(tmp_path, "p1", HR=[80, np.nan, 400], ICULOS=[5, 6, 7], SepsisLabel=[0, 1, 1])
    write(tmp_path, "p2", Age=83.14, Gender=0, Unit1=0, Unit2=1, HospAdmTime=np.nan)
    write(tmp_path, "p3", Gender=np.nan, Unit1=np.nan, Unit2=np.nan, SepsisLabel=1)
    site = physionet.read(tmp_path, "north")
    assert site.admissions.schema == ADMISSIONS
    assert site.admissions.rows() == [
        (0, "p1", 0, 12, "MICU", "male", 60, 2.5, None, None, False),
        (1, "p2", 1, None, "SICU", "female", 83.14, None, None, None, False),
        (2, "p3", 2, 7, "unrecorded", "unrecorded", 60, 2.5, None, None, False),
    ]
    assert site.hours.schema == {**HOURS, **dict.fromkeys(CHANNELS, pl.Float32)}
    assert site.hours["admission"].to_list() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert site.hours["hour"].to_list() == [5, 6, 7, 1, 2, 3, 1, 2, 3]
    assert site.hours["HR"].to_list() == [80, None, 400, *[None] * 6]
    assert site.flow.schema == FLOW
    assert site.flow.drop("site", "reason").rows() == [("read", 3, 9, False), ("noted", 1, 3, True)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"ICULOS": [1, 2, 4]}, "row 3: ICULOS does not follow"),
        ({"ICULOS": [1, 1, 2]}, "row 2: ICULOS does not follow"),
        ({"ICULOS": [1, np.nan, 3]}, "row 2: ICULOS must be a whole"),
        ({"ICULOS": [0.5, 1.5, 2.5]}, "row 1: ICULOS must be a whole"),
        ({"SepsisLabel": [0, 1, 0]}, "row 3: SepsisLabel turns off"),
        ({"SepsisLabel": [0, np.nan, 1]}, "row 2: SepsisLabel must be 0 or 1"),
        ({"Gender": 2}, "row 1: Gender must be"),
        ({"Unit2": 1}, "row 1: Unit1 and Unit2 are both 1"),
    ],
)
def test_a_record_that_breaks_the_convention_is_refused(tmp_path, columns, message):
    write(tmp_path, "p1", SepsisLabel=1)
    write(tmp_path, "p2", **columns)
    with pytest.raises(InputError, match=rf"p2\.psv, {message}"):
        physionet.read(tmp_path, "north")


@pytest.mark.parametrize(
    ("name", "admissions", "hours", "septic", "positive", "units"),
    [
        ("A", 20336, 790215, 1790, 17136, [5344, 5470, 9522]),
        ("B", 20000, 761995, 1142, 10780, [6923, 6982, 6095]),
    ],
)
def test_the_real_hospitals(real_data, name, admissions, hours, septic, positive, units):
    path = real_data / "physionet2019" / f"training_set{name}.zip"
    site = physionet.read(path, name)
    rows = site.hours.join(site.admissions, on="admission", maintain_order="left")
    assert (site.admissions.height, rows.height) == (admissions, hours)
    assert site.admissions["onset"].count() == septic
    assert (rows["hour"] >= rows["onset"] - 6).sum() == positive
    assert site.admissions["unit"].value_counts().sort("unit")["count"].to_list() == units
    with zipfile.ZipFile(path) as packed:
        for stem in site.admissions["id"].sample(30, seed=0):
            plain = pd.read_csv(packed.open(f"{path.stem}/{stem}.psv"), sep="|")
            ours = rows.filter(id=stem).select(CHANNELS).to_numpy()
            np.testing.assert_array_equal(ours, plain[CHANNELS].to_numpy(np.float32))
