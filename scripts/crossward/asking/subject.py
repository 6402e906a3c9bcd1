"""What a question is asked of: a cohort, and a model's scores and rule there. All load lazily."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from crossward.alerting import Rule
from crossward.asking.question import Need, Question
from crossward.cohorts import given, records, splits
from crossward.cohorts.places import Place
from crossward.cohorts.records import Records
from crossward.cohorts.scored import Scored
from crossward.ledger import kept_as
from crossward.scorers import Scorer
from crossward.store import KEPT, RULES, SOURCE_SCORES, TARGET_SCORES


def score_files(place: Place, scorer: Scorer) -> list[str]:
    """Given scores and the clock are in a site's own tables, and so have none."""
    if not scorer.learner:
        return [path for name, _ in scorer.families for path in records.features(place, name)]
    stored = SOURCE_SCORES if place.is_source else TARGET_SCORES
    return [stored.format(place=place.folder, scorer=scorer.key, batch=scorer.batch)]


def rule_file(place: Place, scorer: Scorer) -> str:
    return RULES.format(place=place.design.folder, batch=scorer.batch)


def task_key(question: Question, place: Place, scorer: Scorer, last: Place | None = None) -> str:
    """A question of every cohort is stored with the boundary's `last`, which is not shared."""
    folder = last.folder if last and Need.EVERY_COHORT in question.needs else place.folder
    return f"{folder}/{question.topic(scorer).batch}"


def kept_file(question: Question, place: Place, scorer: Scorer, last: Place | None = None) -> str:
    return KEPT.format(job=question.job, task=task_key(question, place, scorer, last))


@dataclass(frozen=True)
class Subject:
    records: Records
    scorer: Scorer
    batch: list[Scorer] = field(default_factory=list)
    cohorts: list[Records] = field(default_factory=list)  # the source first, where it is needed

    @property
    def place(self) -> Place:
        return self.records.place

    @cached_property
    def source(self) -> "Subject":
        return self if self.place.is_source else replace(self, records=self.cohorts[0])

    @cached_property
    def everywhere(self) -> list["Subject"]:
        return [replace(self, records=cohort) for cohort in self.cohorts]

    def ablation(self, features: str) -> "Subject | None":
        found = (own for own in self.batch if own.ablation and own.features == features)
        return next((replace(self, scorer=own) for own in found), None)

    @cached_property
    def whole(self) -> Scored:
        """Every admission, although some of the source's gave the model or its threshold."""
        scorer, cohort = self.scorer, self.records
        files = [cohort.store.load(path) for path in score_files(self.place, scorer)]
        if scorer.learner:
            return Scored.of(cohort, files[0].select(scorer.key).collect().to_series().to_numpy())
        if scorer.column:
            rows = cohort.table("scores").filter(column=scorer.column).drop("column").collect()
            hours = cohort.hours_of(rows)
            return Scored.of(
                cohort, given.timeline(hours, rows, scorer.sign, scorer.valid_for), hours
            )
        table = pl.concat(files) if files else cohort.table("hours").select("hour")
        score = table.collect().to_series().cast(pl.Float64).to_numpy()
        return Scored.of(cohort, score[cohort.hours["row"].to_numpy()])

    @cached_property
    def development(self) -> Scored:
        return self.whole.where(self.records.admissions["fold"].to_numpy() != splits.TEST)

    @cached_property
    def test(self) -> Scored:
        return self.whole.where(self.records.admissions["fold"].to_numpy() == splits.TEST)

    @property
    def scored(self) -> Scored:
        """The admissions that it is fair to evaluate on."""
        return self.test if self.place.is_source and not self.scorer.chose_nothing else self.whole

    @property
    def also_held_out(self) -> bool:
        """Whether the test part is evaluated too, to pair with models that have only that."""
        return self.place.is_source and self.scorer.chose_nothing

    @cached_property
    def rule(self) -> Rule:
        return Rule(**self.records.store.load(rule_file(self.place, self.scorer))[self.scorer.key])

    def kept(self, question: Question, name: str) -> np.ndarray | None:
        """What an earlier question kept; None if it did not, or was not asked."""
        if not question.applies(self.scorer, self.place):
            return None
        file = kept_file(question, self.place, self.scorer, self.cohorts[-1].place)
        arrays = self.records.store.load(file)
        return arrays.get(kept_as(question.topic(self.scorer).keys, name))
