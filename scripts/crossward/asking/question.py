"""What a module in `questions/` declares. docs/architecture.md has the steps to add one."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import Enum, Flag, auto
from inspect import Parameter, signature
from typing import Any

from crossward.cohorts.places import Place
from crossward.scorers import Depth, Scorer


class About(Enum):
    """What it is asked once for, at each cohort."""

    COHORT = auto()
    FEATURES = auto()
    MODEL = auto()


class Need(Flag):
    """What it reads, beyond the cohort's admissions and hours, and a model's scores."""

    NOTHING = 0
    RULE = auto()  # the frozen alert rule
    FEATURES = auto()
    SOURCE = auto()  # the source's rows as well as its own cohort's
    EVERY_COHORT = auto()  # it is asked once, at the source, with the targets' rows too


@dataclass(frozen=True)
class Question:
    """`run(ledger, subject, *, ...)` writes its estimates.

    Each keyword of `run` is a setting that it reads: a key of the config, or else a section of its
    own, which the config gains under that name.
    """

    name: str
    run: Callable[..., None]
    _: KW_ONLY
    about: About = About.MODEL
    depth: Depth = Depth.RANKING  # the least that it is asked at
    when: Callable[[Scorer, Place], object] = lambda scorer, place: True
    needs: Need = Need.NOTHING
    after: tuple["Question", ...] = ()  # those whose kept arrays it reads
    shares: str | None = None  # a job with other light questions; by default it has its own
    fits: bool = False  # it fits models, and so must not depend on the resamples
    watches: bool = False  # it dates changes first; the others are then asked of the time since

    @property
    def job(self) -> str:
        return self.shares or self.name

    @property
    def settings(self) -> dict[str, Any]:
        """Each one's type."""
        parameters = signature(self.run).parameters.values()
        return {p.name: p.annotation for p in parameters if p.kind is Parameter.KEYWORD_ONLY}

    def applies(self, scorer: Scorer, place: Place) -> bool:
        once = place.is_source or Need.EVERY_COHORT not in self.needs
        return once and scorer.depth >= self.depth and bool(self.when(scorer, place))

    def refits_the_source(self, scorer: Scorer, place: Place) -> bool:
        """Or reads what does. It then needs all that the model was fitted on, whatever changed."""
        steps = (own for own in (self, *self.after) if own.applies(scorer, place))
        return place.is_source and any(own.fits for own in steps)

    def topic(self, scorer: Scorer) -> Scorer:
        """All of a scorer that the answer depends on."""
        if self.about == About.FEATURES:
            batch = scorer.key.partition("/")[2]
            return Scorer(features=scorer.features, families=scorer.families, batch=batch)
        return scorer if self.about == About.MODEL else Scorer(batch="-cohort")
