"""The default model against plain alternatives, on hospital A alone.

    python benchmarks/model_selection.py DIR/training_setA.zip

Prints the table in docs/models.md. Labels and utility are the Challenge's.
"""

import argparse
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np

from crossward.cohorts import splits
from crossward.config.alerts import Utility
from crossward.config.channels import dictionary
from crossward.config.families import built_in
from crossward.config.inputs import Outcome, Site
from crossward.config.learners import Learner
from crossward.features.build import build
from crossward.models.fitted import predict
from crossward.models.learn import train
from crossward.models.matrix import Matrix
from crossward.sources.site import read_site
from crossward.stats.ranking import Ranking
from crossward.stats.resampling import bootstrap, interval, stream
from crossward.stats.utility import best_threshold, gains, utility

FOLDS = 5
OUTCOME = Outcome(after_onset="challenge")
FAMILIES = built_in(dictionary())
FULL = FAMILIES["full"].of
STOCK = Learner(trees=100, depth=6, learning_rate=0.3, min_leaf=1, penalty=1, feature_share=1)
MODELS = {
    "Default": (FULL, Learner()),
    "XGBoost's stock settings": (FULL, STOCK),
    "No operational families": (
        [name for name in FULL if FAMILIES[name].provenance != "operational"],
        Learner(),
    ),
    "Latest values and context": (["values", "clock", "admission"], Learner()),
    "Logistic": (FULL, Learner(kind="logistic")),
    "Trees on the clock alone": (["clock"], Learner()),
}


@dataclass(frozen=True)
class Hospital:
    """Arrays by hour, and bootstrap weights by admission."""

    admission: np.ndarray
    label: np.ndarray
    gain: np.ndarray
    fold: np.ndarray
    unit: np.ndarray
    weights: np.ndarray

    def measure(self, rows: np.ndarray, score: np.ndarray) -> np.ndarray:
        """AUROC, and utility with each fold's threshold picked on the others, in each draw."""
        admission, gain, fold = self.admission[rows], self.gain[rows], self.fold[rows]
        picked = np.array([best_threshold(score[fold != k], gain[fold != k]) for k in range(FOLDS)])
        auroc = Ranking(score, self.label[rows], admission, len(self.weights)).auroc(self.weights)
        return np.stack([auroc, utility(score >= picked[fold], gain, admission, self.weights)])

    def out_of_fold(self, matrix: Matrix, learner: Learner, seed: int) -> np.ndarray:
        rows = np.arange(matrix.height)
        models = train(matrix, rows, self.label, learner, seed=seed, folds=self.fold)
        return self.measure(rows, predict(matrix, rows, models, self.fold + 1))

    def across_units(self, matrix: Matrix, learner: Learner, seed: int) -> np.ndarray:
        """The mean over every pair of a unit to train on and another to test on."""
        units = {unit: np.flatnonzero(self.unit == unit) for unit in np.unique(self.unit)}
        models = {
            unit: train(matrix, rows, self.label[rows], learner, seed=seed)
            for unit, rows in units.items()
        }
        measures = [
            self.measure(units[away], predict(matrix, units[away], models[home]))
            for home, away in permutations(units, 2)
        ]
        return np.mean(measures, axis=0)


def cell(draws: np.ndarray, sign: str = "") -> str:
    low, high = interval(draws)
    return f"{draws[0]:{sign}.3f} ({low:{sign}.3f} to {high:{sign}.3f})".replace("-", "−")


def main(path: Path, seed: int) -> None:
    site = Site(format="physionet", path=str(path.resolve()))
    data, _ = read_site("A", site, OUTCOME, scores=[], channels=dictionary())
    admissions, admission = data.admissions, data.hours["admission"].to_numpy()
    to_onset = admissions["onset"].to_numpy()[admission] - data.hours["hour"].to_numpy()
    hospital = Hospital(
        admission,
        to_onset <= OUTCOME.horizon,
        gains(to_onset, Utility()),
        splits.folds(admissions.with_columns(site=0), FOLDS, stream(seed, "folds"))[admission],
        admissions["unit"].rank("dense").to_numpy()[admission],
        bootstrap(admissions["patient"].to_numpy(), 500, stream(seed, "bootstrap")),
    )
    parts = {name: build(data.hours, admissions, FAMILIES[name], name) for name in FULL}
    print("| Model | AUROC | Utility | AUROC across units | Utility across units |")
    print("|---" * 5 + "|")
    default = None
    for name, (families, learner) in MODELS.items():
        trial = Matrix([parts[family] for family in families]), learner, seed
        draws = np.concatenate([hospital.out_of_fold(*trial), hospital.across_units(*trial)])
        if default is None:
            default, cells = draws, [cell(each) for each in draws]
        else:
            cells = [cell(each, "+") for each in draws - default]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="hospital A's folder or zip")
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
