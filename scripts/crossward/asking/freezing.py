"""The one step that settles each model's alert rule. It reads the source alone."""

from dataclasses import asdict
from typing import Any

from crossward.alerting import Rule
from crossward.asking.subject import Subject, rule_file, score_files
from crossward.cohorts import records
from crossward.cohorts.places import Place
from crossward.cohorts.records import Records
from crossward.config.alerts import Utility
from crossward.config.study import Config
from crossward.scorers import Scorer
from crossward.store import Store


def inputs(place: Place, scorers: list[Scorer]) -> list[str]:
    return [*records.inputs(place), *(path for own in scorers for path in score_files(place, own))]


def as_given(config: Config, scorers: list[Scorer]) -> dict[str, dict[str, Any]]:
    """What the config fixes of each one's rule. An ablation always picks its own threshold."""
    rules: dict[str, dict[str, Any]] = {}
    for scorer in scorers:
        model, ringing = config.all_models[str(scorer.name)], config.ringing(str(scorer.name))
        rule = {"consecutive": ringing.consecutive, "mute": ringing.mute, "sign": model.sign}
        own = {"tiers": {name: model.sign * level for name, level in ringing.tiers.items()}}
        fixed = (
            {}
            if model.threshold is None
            else {"threshold": model.sign * model.threshold, "given": True}
        )
        rules[scorer.key] = rule if scorer.ablation else {**rule, **own, **fixed}
    return rules


def freeze(
    store: Store, place: Place, scorers: list[Scorer], given: dict[str, dict], utility: Utility
) -> None:
    source, frozen = Records(store, place), {}
    for scorer in scorers:
        rule = Rule(**given[scorer.key])
        if not rule.given:
            rule = rule.picked(Subject(source, scorer).development, utility)
        frozen[scorer.key] = asdict(rule)
    store.save(rule_file(place, scorers[0]), frozen)
