"""Published layouts, known by their columns. Each one's config is its example."""

from crossward.paths import ROOT
from crossward.sources.guess import Guess
from crossward.sources.tabular.sheet import folded

# For each example, the paths that it names and the columns that mark each. The first is needed.
LAYOUTS = {
    "clif": {
        "clif_vitals.parquet": "hospitalization_id recorded_dttm vital_category vital_value",
        "clif_labs.parquet": "hospitalization_id lab_category lab_value_numeric",
        "clif_hospitalization.parquet": "hospitalization_id admission_dttm discharge_category",
        "clif_patient.parquet": "patient_id sex_category",
        "clif_adt.parquet": "hospitalization_id in_dttm location_category",
    },
    "omop": {
        "measurement.csv": "person_id measurement_concept_id value_as_number",
        "visit_occurrence.csv": "visit_occurrence_id visit_concept_id visit_start_datetime",
        "person.csv": "person_id gender_concept_id year_of_birth",
        "death.csv": "person_id death_date",
    },
    "eicu": {
        "vitalPeriodic.csv.gz": "patientunitstayid observationoffset heartrate",
        "vitalAperiodic.csv.gz": "patientunitstayid observationoffset noninvasivesystolic",
        "lab.csv.gz": "patientunitstayid labname labresult",
        "patient.csv.gz": "patientunitstayid uniquepid unitdischargestatus",
    },
    "meds": {
        "data": "subject_id time code numeric_value",
        "predictions.parquet": "subject_id prediction_time boolean_value",
    },
    "yaib": {
        "dyn.parquet": "stay_id time hr o2sat bili_dir fgn",
        "sta.parquet": "stay_id age sex",
        "outc.parquet": "stay_id time label",
    },
    "eicu_deaths": {
        "hourly.parquet": "stay_id time hr o2sat bili_dir fgn",
        "patient.csv": "patientunitstayid uniquepid unitdischargestatus",
        "hospital.csv": "hospitalid region",
        "medication.csv.gz": "patientunitstayid drugname drugorderoffset",
    },
    "kaggle": {"Dataset.csv": "Patient_ID ICULOS SepsisLabel HospAdmTime Unit1"},
}


def recognised(guesses: list[Guess]) -> tuple[str, dict[str, Guess | None]] | None:
    """The layout of these files, with the file for each of its example's paths."""
    fits = {}
    for layout, marks in LAYOUTS.items():
        fitting = {
            path: [found for found in guesses if _has(found, columns)]
            for path, columns in marks.items()
        }
        # Two of one table are two sites, which the example does not have.
        if next(iter(fitting.values())) and all(len(found) < 2 for found in fitting.values()):
            fits[layout] = {path: next(iter(found), None) for path, found in fitting.items()}
    return max(fits.items(), key=lambda fit: sum(map(bool, fit[1].values())), default=None)


def example(layout: str) -> str:
    return (ROOT / "config" / "examples" / f"{layout}.yaml").read_text(encoding="utf-8")


def _has(found: Guess, columns: str) -> bool:
    return set(map(folded, columns.split())) <= set(map(folded, found.names))
