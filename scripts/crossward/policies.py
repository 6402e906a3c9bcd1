"""The step that saves each remedy as a policy, which `api.apply` can put to new data."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from crossward.alerting import Rule
from crossward.asking.subject import kept_file, rule_file
from crossward.cohorts.places import Place
from crossward.config.base import Section
from crossward.config.channels import Channel
from crossward.config.families import Saved
from crossward.config.inputs import Outcome
from crossward.config.study import Config
from crossward.ledger import kept_as
from crossward.models.policy import Policy, Recipe
from crossward.questions.remedies import REMEDIES
from crossward.questions.updates import UPDATES
from crossward.scorers import WITHOUT_OPERATIONAL, Scorer
from crossward.storage import write_set
from crossward.store import ANSWER, MODEL, Store, slug

STARTS_WITHOUT_OPERATIONAL = ("without_operational", "reestimated")


class Remedied(Section):
    """An audited model at a cohort that gets a verdict."""

    boundary: str
    place: Place
    scorer: Scorer
    reduced: Scorer | None  # the model without its operational part
    counts_from_admission: bool
    outcome: Outcome

    @classmethod
    def of(
        cls, boundary: str, place: Place, scorer: Scorer, others: list[Scorer], config: Config
    ) -> "Remedied":
        wanted = scorer.name, WITHOUT_OPERATIONAL
        reduced = next((own for own in others if (own.name, own.features) == wanted), None)
        admitted = all(config.sites[site].columns.admitted for site in place.cohort.site)
        return cls(
            boundary=boundary,
            place=place,
            scorer=scorer,
            reduced=reduced,
            counts_from_admission=admitted,
            outcome=config.outcome,
        )

    @property
    def answer(self) -> str:
        return ANSWER.format(job=REMEDIES.job, task=f"{self.place.folder}/{self.scorer.batch}")

    def model(self, scorer: Scorer) -> str:
        return MODEL.format(place=self.place.design.folder, scorer=scorer.key)

    def inputs(self) -> list[str]:
        paths = [self.answer, rule_file(self.place, self.scorer)]
        paths += [self.model(own) for own in (self.scorer, self.reduced) if own and own.learner]
        if UPDATES.applies(self.scorer, self.place):
            paths.append(kept_file(UPDATES, self.place, self.scorer))
        return paths


def save(
    store: Store, folder: Path, remedied: list[Remedied], channels: dict[str, Channel]
) -> None:
    files = {
        f"private/policies/{slug(own.boundary)}/{own.scorer.key}/"
        f"{slug(policy.cohort)}.{policy.policy}.json": policy.model_dump_json()
        for own in remedied
        if not own.scorer.runs_own_code  # a policy holds only numbers
        for policy in _policies(store, own, channels)
    }
    write_set(folder, "policies", files)


def _policies(store: Store, own: Remedied, channels: dict[str, Channel]) -> Iterator[Policy]:
    """One that never alerts is left out."""
    scorer = own.scorer
    frozen = Rule(**store.load(rule_file(own.place, scorer))[scorer.key])
    saved = [Policy.read(f.path).recipe for _, f in scorer.families if isinstance(f, Saved)]
    read = (name for _, family in scorer.families for name in family.reads)
    inputs = {name: channels[name] for name in read if name in channels}
    rows = store.load(own.answer).filter(
        pl.col("estimate").is_not_null(), analysis="remedy", metric="threshold"
    )
    for policy, threshold in rows.select("policy", "estimate").collect().rows():
        recipe = Recipe(
            column=scorer.column,
            valid_for=scorer.valid_for,
            counts_from_admission=own.counts_from_admission,
            families={} if saved else dict(scorer.families),
            channels=inputs,
            stages=_stages(store, own, policy) if scorer.learner else [],
        )
        names = {"model": scorer.name, "cohort": own.place.cohort.name, "policy": policy}
        rule = frozen.at(frozen.sign * threshold)
        yield Policy.of(rule, saved[0] if saved else recipe, outcome=own.outcome, **names)


def _stages(store: Store, own: Remedied, policy: str) -> list[dict[str, Any]]:
    start = own.reduced if policy in STARTS_WITHOUT_OPERATIONAL and own.reduced else own.scorer
    stages = [store.load(own.model(start))]
    if UPDATES.applies(own.scorer, own.place):
        kept = store.load(kept_file(UPDATES, own.place, own.scorer))
        if (correction := kept.get(kept_as(own.scorer.keys, f"{policy} correction"))) is not None:
            stages.append(json.loads(correction.item()))
    return stages
