"""Gradient-boosted trees."""

import json
import math

import xgboost

from crossward.config.learners import Learner
from crossward.models.fitted import Trees
from crossward.models.sample import Sample

PENALTY = 50.0
BINS = 64


def fit(sample: Sample, learner: Learner, *, seed: int, threads: int) -> Trees:
    start = sample.base_log_odds if sample.offset is None else 0.0
    data = xgboost.QuantileDMatrix(
        sample.values,
        sample.label,
        weight=sample.weight,
        base_margin=sample.offset,
        max_bin=BINS,
        nthread=1,  # bin edges depend on how the rows are shared among threads
    )
    settings = {
        "objective": "binary:logistic",
        "base_score": 1 / (1 + math.exp(-start)),
        "max_bin": BINS,
        "max_depth": learner.depth,
        "learning_rate": learner.learning_rate,
        "min_child_weight": learner.min_leaf,
        "reg_lambda": learner.penalty or PENALTY,
        "colsample_bytree": learner.feature_share,
        "seed": seed,
        "nthread": threads,
    }
    booster = xgboost.train(settings, data, learner.trees)
    return Trees(sample.columns, json.loads(booster.save_raw("json")))
