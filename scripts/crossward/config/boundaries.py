"""Which cohorts are compared, and how they are split."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from crossward.config.base import Names, Section, as_list


@dataclass(frozen=True)
class Study:
    """The models that a boundary scores, and the questions that it asks of them."""

    audits_models: bool = False  # those of the config, with their ablations and the clock
    on_each_family: tuple[Literal["logistic", "boosted"], ...] = ()  # the first is also repeated
    questions: tuple[str, ...] | None = None  # None is every one that applies


STUDIES = {
    "alerts": Study(audits_models=True),
    "provenance": Study(
        on_each_family=("logistic", "boosted"),
        questions=("describe", "discrimination", "probe", "refits", "spread"),
    ),
}


def _one_or_list(names: list[str]) -> str | list[str]:
    return names if names[1:] else names[0]


class Cohort(Section):
    """A site, a part of one, or several pooled. Names alone stand for whole sites."""

    site: Annotated[Names, Field(min_length=1), PlainSerializer(_one_or_list)]
    """The site, or a list of sites to pool."""
    unit: Names = Field(default_factory=list)
    """Only these units; `unrecorded` is those with none."""
    since: date | None = None
    """Only stays that began on or after this date."""
    until: date | None = None
    """Only stays that began on or before this date."""
    first: int | None = Field(None, ge=1)
    """Only the first this many admissions of each site, by id."""
    name: str = ""
    """What the results call it; by default its site, unit or dates."""

    @model_validator(mode="before")
    @classmethod
    def _from_site_name(cls, given: Any) -> Any:
        return {"site": given} if isinstance(given, str | int | list) else given

    def named(self, *, within_site: bool) -> Self:
        dates = [f"{word} {day}" for word, day in (("from", self.since), ("to", self.until)) if day]
        part = " ".join([*([" + ".join(self.unit)] if self.unit else []), *dates])
        default = part if within_site and part else f"{' + '.join(self.site)} {part}".strip()
        return self.model_copy(update={"name": self.name or default})


class Boundary(Section):
    """A source cohort and the targets that its models move to."""

    source: Cohort
    """Where models are fitted and thresholds are picked."""
    target: Annotated[list[Cohort], BeforeValidator(as_list)] = Field(default_factory=list)
    """One cohort or several. With none, the source is audited alone."""
    study: Literal["alerts", "provenance"] = "alerts"
    """`alerts` audits the `models`; `provenance` fits each of `families` alone."""
    models: Names = Field(default_factory=list)
    """Alerts study: the models to audit; by default, all."""
    families: Names = Field(default_factory=list)
    """Provenance study: the families to fit; by default, all that the config declares."""
    test_share: float = Field(0.3, gt=0, lt=1)
    """The share of the source that is held out from every fit and choice."""
    folds: int = Field(3, ge=2, le=10)
    """The folds that give a fitted model its out-of-fold scores."""
    after_onset: Literal["exclude"] | None = None
    """Leave out hours from onset on, although `outcome` counts them."""
    skip_hours: int = Field(0, ge=0)
    """Leave out this many hours at the start of each stay."""
    repeats: int | None = Field(None, ge=0, le=100)
    """Further splits, shown as a spread; by default 5 with `thorough`, else none."""

    @property
    def cohorts(self) -> list[Cohort]:
        """The source and then the targets, each with a name."""
        cohorts = [self.source, *self.target]
        within_site = len({tuple(cohort.site) for cohort in cohorts}) == 1
        return [cohort.named(within_site=within_site) for cohort in cohorts]

    @property
    def sites(self) -> list[str]:
        return list(dict.fromkeys(site for cohort in self.cohorts for site in cohort.site))
