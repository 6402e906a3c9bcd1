"""Which cohorts are compared, and how they are split."""

from dataclasses import dataclass
from datetime import date
from itertools import combinations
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


# The questions that `in_depth: false` leaves out. Each fits, or reads the source's rows again.
IN_DEPTH = ("probe", "reweighting", "case_mix", "leaks", "leakage", "curves")
FEWEST_TO_POOL = 3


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

    def may_overlap(self, other: "Cohort") -> bool:
        other_units = self.unit and other.unit and not set(self.unit) & set(other.unit)
        ends = (self.until, other.since), (other.until, self.since)
        other_days = any(last and first and last < first for last, first in ends)
        return bool(set(self.site) & set(other.site)) and not (other_units or other_days)


class Boundary(Section):
    """A source cohort and the targets that its models move to."""

    source: Cohort | None = None
    """Where models are fitted and thresholds are picked."""
    target: Annotated[list[Cohort], BeforeValidator(as_list)] = Field(default_factory=list)
    """One cohort or several. With none, the source is audited alone."""
    leave_one_out: Names = Field(default_factory=list)
    """In place of `source` and `target`: sites, each the target of all the others in turn."""
    in_depth: bool | None = None
    """Add ablations, curves, case mix and leaks; by default yes, but no with `leave_one_out`."""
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

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        sites = self.leave_one_out
        if (self.source or self.target) if sites else not self.source:
            raise ValueError("give `source`, with any `target`; or else `leave_one_out` alone")
        if len(sites) == 1 or len(set(sites)) < len(sites):
            raise ValueError("`leave_one_out` needs two or more sites, each named once")
        return self

    def moves(self, name: str) -> dict[str, "Boundary"]:
        """Itself; or with `leave_one_out`, a boundary for each site."""
        moves = {}
        for site in self.leave_one_out:
            others = [other for other in self.leave_one_out if other != site]
            source = Cohort(site=others, name=f"all but {site}" if others[1:] else "")
            own = {"source": source, "target": [Cohort(site=[site])], "leave_one_out": []}
            in_depth = bool(self.in_depth) or not STUDIES[self.study].audits_models
            moves[f"{name}: {site}"] = self.model_copy(update=own | {"in_depth": in_depth})
        return moves or {name: self}

    def pool(self, name: str) -> list[tuple[str, str]]:
        """Each target's boundary and name, if there are enough and none is part of another."""
        each = [(key, own) for key, move in self.moves(name).items() for own in move.cohorts[1:]]
        overlap = any(a.may_overlap(b) for (_, a), (_, b) in combinations(each, 2))
        enough = len(each) >= FEWEST_TO_POOL and STUDIES[self.study].audits_models
        return [(key, own.name) for key, own in each if enough and not overlap]

    @property
    def cohorts(self) -> list[Cohort]:
        """The source and then the targets, each with a name."""
        assert self.source, "`moves` gives each boundary a source"
        cohorts = [self.source, *self.target]
        within_site = len({tuple(cohort.site) for cohort in cohorts}) == 1
        return [cohort.named(within_site=within_site) for cohort in cohorts]

    @property
    def sites(self) -> list[str]:
        return list(dict.fromkeys(site for cohort in self.cohorts for site in cohort.site))
