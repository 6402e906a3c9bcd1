"""Gradient-boosted trees."""

import json

import numpy as np
import xgboost

from crossward.config.learners import Learner
from crossward.models.fitted import Trees
from crossward.models.sample import Sample
from crossward.stats.logistic import probability

PENALTY = 200.0
LEAST_LEAVES = 10  # `min_leaf` gives way where the data could not fill this many


def fit(sample: Sample, learner: Learner, seed: int) -> Trees:
    label, start = sample.label, sample.intercept()
    # Thinned negatives at full weight make held-out risks too high, and at no weight too low.
    # So they carry the square root, and a shift in log-odds during training makes up the rest.
    weight = sample.weight / sample.weight[label].mean()
    lighter = np.sqrt(weight[~label].mean())
    data = xgboost.QuantileDMatrix(
        sample.values,
        label,
        weight=np.where(label, weight, weight / lighter),
        base_margin=sample.offset + start + np.log(lighter),
        max_bin=learner.bins,
        nthread=1,
    )
    settings = {
        "objective": "binary:logistic",
        "base_score": float(probability(np.array(start))),  # replaces the margin after training
        "max_bin": learner.bins,
        "max_depth": learner.depth,
        "learning_rate": learner.learning_rate,
        "min_child_weight": min(learner.min_leaf, label.sum() / LEAST_LEAVES),
        "reg_lambda": learner.penalty or PENALTY,
        "colsample_bytree": learner.feature_share,
        "seed": seed,
        "nthread": 1,
    }
    booster = xgboost.train(settings, data, learner.trees)
    return Trees(sample.columns, json.loads(booster.save_raw("json")))
