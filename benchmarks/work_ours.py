"""Each piece of work in Crossward. Each returns its seconds, and a result or None."""

import subprocess
import sys
from pathlib import Path
from time import perf_counter as now

import polars as pl
import yaml

from crossward import api, cohorts
from crossward.audit import burden, thresholds
from crossward.audit.scored import crossing
from crossward.config.load import load
from crossward.config.study import Config
from crossward.features.build import write
from crossward.models.fitted import predict
from crossward.models.matrix import Matrix
from crossward.models.scoring import cohort_hours, learn, score_table
from crossward.paths import ROOT
from crossward.sources.site import read_site
from crossward.stats import alerts
from crossward.stats.logistic import probability
from crossward.storage import write_table

STUDIES = ROOT / "config/physionet2019.yaml"
THRESHOLD = 0.03


def ingest(data: Path, folder: Path) -> tuple[float, None]:
    config, start = _config(data), now()
    for name, site in config.sites.items():
        tables = read_site(name, site, config.outcome, scores=[], channels=config.all_channels)[0]
        write_table(tables.admissions, folder / name / "admissions")
        write_table(tables.hours, folder / name / "hours")
    return now() - start, None


def features(data: Path, folder: Path) -> tuple[float, None]:
    families, start = _config(data).leaves("full"), now()
    for site in (folder / "A", folder / "B"):
        for name, family in families.items():
            write(site / "hours", site / "admissions", family, name, site / name)
    return now() - start, None


def fit(data: Path, folder: Path) -> tuple[float, float]:
    import xgboost  # noqa: F401  (imports are not timed on either side)

    config = _config(data)
    design, admissions = config.design("hospital"), _admissions(folder)
    hours = {site: pl.read_parquet(folder / site / "hours", columns=[0, 1]) for site in "AB"}
    sides = cohort_hours(design, admissions, hours)
    matrices = [Matrix([folder / site / name for name in config.leaves("full")]) for site in "AB"]
    development = cohorts.source_folds(design, sides[0].admissions)[sides[0]["stay"]] >= 0
    start = now()
    models = learn(
        matrices[0], sides[0].where(development), config.models["boosted"].learner, 0, threads=2
    )
    seconds = now() - start
    scores = [
        probability(predict(own, side["row"], models))
        for own, side in zip(matrices, sides, strict=True)
    ]
    write_table(score_table(sides, scores), folder / "scores")
    test = crossing(design, admissions, score_table(sides, scores), 0).test
    return seconds, test.ranking().auroc(test.weights)[0]


def intervals(data: Path, folder: Path) -> tuple[float, None]:
    config, scores, admissions = (
        _config(data),
        pl.read_parquet(folder / "scores"),
        _admissions(folder),
    )
    design = config.design("hospital")
    design = design.model_copy(update={"cohorts": design.cohorts[1:]})
    scores, start = scores.filter(cohort=1).with_columns(cohort=0), now()
    away = crossing(design, {"B": admissions["B"]}, scores, 1000).source
    away.ranking().auroc_and_auprc(away.weights)
    thresholds.utility(away, THRESHOLD, config.utility)
    alerts.burden(burden.stays(design, away, THRESHOLD, config.alerts), away.weights)
    return now() - start, None


def score(data: Path, folder: Path) -> tuple[float, None]:
    return _command(folder, "score", data / "training_setB.zip", "predictions")


def workflow(data: Path, folder: Path) -> tuple[float, None]:
    stems = [
        f"{question}/hospital/boosted/{features}"
        for question in ("discrimination", "thresholds")
        for features in ("full", "operational", "without_operational")
    ]
    stems.append("leakage/by_hour/hospital/boosted/full")
    targets = (f"results/physionet2019/private/estimates/{stem}.parquet" for stem in stems)
    return _command(folder, "run", STUDIES, *targets, "--cores", "2", "--config", f"data={data}")


def audit_by_command(folder: Path) -> tuple[float, None]:
    """From the CSV files to the report."""
    return _command(folder, "run", "config.yaml", "--cores", "2")


def audit_by_python(folder: Path) -> tuple[float, None]:
    config, start = yaml.safe_load((folder / "config.yaml").read_text()), now()
    sites = config.pop("sites")
    api.audit({name: pl.read_csv(folder / sites[name]["path"]) for name in sites}, **config)
    return now() - start, None


def _command(folder: Path, *arguments: str | Path) -> tuple[float, None]:
    start = now()
    command = [Path(sys.executable).with_name("crossward"), *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return now() - start, None


def _config(data: Path) -> Config:
    return load([STUDIES], {"data": str(data)})


def _admissions(folder: Path) -> dict[str, pl.DataFrame]:
    return {site: pl.read_parquet(folder / site / "admissions") for site in "AB"}
