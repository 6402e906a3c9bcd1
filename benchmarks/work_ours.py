"""Each piece of work in Crossward. Each returns its seconds, and a result or None."""

import subprocess
import sys
from pathlib import Path
from time import perf_counter as now

import polars as pl
import yaml

from crossward import api
from crossward.alerting import Rule
from crossward.cohorts.membership import enrol
from crossward.cohorts.records import Records
from crossward.cohorts.scored import Scored
from crossward.cohorts.splits import TEST
from crossward.config.study import Config
from crossward.features.build import write
from crossward.ledger import Ledger
from crossward.load import load
from crossward.models.learn import train
from crossward.models.scoring import matrix_of, scores_at
from crossward.paths import ROOT
from crossward.plan import Plan
from crossward.questions.measures import HEADLINE, measure
from crossward.schemas import GIVEN_SCORES, TRANSFERS
from crossward.sources.site import read_site
from crossward.storage import write_table
from crossward.store import FEATURES, Store, of_sites, slug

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
    home, away = _cohorts(config, folder, 0)
    matrices = [matrix_of(own, config.leaves("full")) for own in (home, away)]
    test = home.admissions["fold"].to_numpy() == TEST
    hours = home.hours.filter(~test[home.hours["stay"].to_numpy()])
    rows, label = hours["row"].to_numpy(), hours["label"].to_numpy()
    start = now()
    (model,) = train(matrices[0], rows, label, config.models["boosted"].learner, seed=0, threads=2)
    seconds = now() - start
    write_table(pl.DataFrame({"score": scores_at(away, matrices[1], model)}), folder / "scores")
    tested = Scored.of(home, scores_at(home, matrices[0], model)).where(test)
    return seconds, tested.ranking().auroc(tested.weights)[0]


def intervals(data: Path, folder: Path) -> tuple[float, None]:
    config, rule = _config(data), Rule(THRESHOLD)
    cohort, scores = _cohorts(config, folder, 1000)[1], pl.read_parquet(folder / "scores")
    start = now()
    away = Scored.of(cohort, scores["score"].to_numpy())
    away.ranking().auroc_and_auprc(away.weights)
    rule.utility(away, config.utility)
    measure([Ledger()], [rule.stays(away, config.alerts)], away.weights, HEADLINE)
    return now() - start, None


def score(data: Path, folder: Path) -> tuple[float, None]:
    return _command(folder, "score", data / "training_setB.zip", "predictions")


def workflow(data: Path, folder: Path) -> tuple[float, None]:
    targets = (
        f"results/physionet2019/private/{task.answer}"
        for task in Plan(_config(data)).tasks
        if task.key.startswith("hospital/")
        and task.key.endswith("/boosted")
        and task.job in ("ranking", "alerts", "leakage")
    )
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


def _cohorts(config: Config, folder: Path, resamples: int) -> list[Records]:
    """A and B, from the files of the earlier pieces of work."""
    store, places = Store(), Plan(config).places["hospital"]
    for site in "AB":
        paths = {table: of_sites(table, [site])[0] for table in ("admissions", "hours")}
        paths |= {n: FEATURES.format(site=slug(site), family=n) for n in config.leaves("full")}
        for name, path in paths.items():
            store.save(path, pl.scan_parquet(folder / site / name))
        for name, schema in (("scores", GIVEN_SCORES), ("transfers", TRANSFERS)):
            store.save(of_sites(name, [site])[0], schema.to_frame())
    for place in places:
        enrol(store, place)
    return [Records(store, place, resamples) for place in places]
