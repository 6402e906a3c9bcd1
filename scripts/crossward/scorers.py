"""Every set of scores that a boundary asks for: its models, their ablations, its families."""

from collections.abc import Iterator
from enum import IntEnum

from pydantic import Field

from crossward.config.base import Section
from crossward.config.families import Family, Saved
from crossward.config.learners import Estimator, Learner
from crossward.config.models import CLOCK, SAMPLING, Model
from crossward.config.study import Config, scores_of
from crossward.store import slug

OPERATIONAL, WITHOUT_OPERATIONAL = "operational", "without_operational"
THOROUGH_REPEATS = 5
BEDSIDE_RULES = "-rules"  # no slug starts with a dash


class Depth(IntEnum):
    """How much is asked of a set of scores. Each depth includes those before it."""

    RANKING = 0  # a family alone: it has no alert rule
    HEADLINE = 1  # the clock, or an ablation
    BASELINE = 2
    FULL = 3


class Scorer(Section):
    """A model on some features. It holds nothing of the alert rule, which changes no score."""

    name: str | None = None
    features: str | None = None
    depth: Depth = Depth.RANKING
    batch: str = ""  # light steps take a batch at a time: a model with its ablations, say
    families: list[tuple[str, Saved | Family]] = Field([])  # in the order of their columns
    learner: Estimator | Learner | None = None
    column: str | None = None
    sign: int = 1  # -1 where lower is riskier
    valid_for: float | None = None
    probability: bool = False
    chose_nothing: bool = False  # scores and threshold came from outside: all the source is fair
    ablation: bool = False
    repeats: int = 0
    thorough: bool = False

    @property
    def key(self) -> str:
        return f"{slug(self.name)}/{slug(self.features)}"

    @property
    def has_rule(self) -> bool:
        return self.depth >= Depth.HEADLINE

    @property
    def runs_own_code(self) -> bool:
        functions = (own.function for _, family in self.families for own in family.features)
        return isinstance(self.learner, Estimator) or any(functions)

    @property
    def for_scoring(self) -> "Scorer":
        """Only what its scores depend on, so that asking more of it scores nothing again."""
        own = ("name", "features", "batch", "families", "learner")
        return Scorer(**{key: getattr(self, key) for key in own})

    @property
    def keys(self) -> dict[str, str | None]:
        """What its rows in the estimates share."""
        analysis = "ablation" if self.ablation else "performance"
        return {"analysis": analysis, "model": self.name, "features": self.features}


def scorers(config: Config, boundary: str) -> Iterator[Scorer]:
    repeats = config.all_boundaries[boundary].repeats
    if repeats is None:
        repeats = THOROUGH_REPEATS if config.thorough else 0
    for family in config.families_of(boundary):
        for index, kind in enumerate(config.study(boundary).on_each_family):
            yield Scorer(
                name=kind,
                features=family,
                batch=slug(family),
                families=_leaves(config, family),
                learner=Learner(kind=kind),
                repeats=0 if index else repeats,
            )
    for name, model in config.models_of(boundary).items():
        scorer = _of_model(config, name, model, repeats)
        yield scorer
        in_depth = config.all_boundaries[boundary].in_depth is not False
        if scorer.learner and scorer.depth == Depth.FULL and in_depth:
            yield from _ablations(scorer)


def _of_model(config: Config, name: str, model: Model, repeats: int) -> Scorer:
    features = model.features if model.fitted else None
    reads = features or (model.rule if model.rule != "clock" else None)
    reads = scores_of(name) if model.kind == "saved" else reads
    depth = Depth.HEADLINE if name == CLOCK else Depth.BASELINE if model.is_baseline else Depth.FULL
    return Scorer(
        name=name,
        features=features,
        depth=depth,
        batch=BEDSIDE_RULES if model.rule and depth < Depth.FULL else slug(name),
        families=_leaves(config, reads) if reads else [],
        learner=_learner(name, model) if model.fitted else None,
        column=model.column,
        sign=model.sign,
        valid_for=model.valid_for,
        probability=model.is_probability,
        chose_nothing=model.chose_nothing,
        repeats=repeats if depth == Depth.FULL and not model.chose_nothing else 0,
        thorough=config.thorough and depth == Depth.FULL,
    )


def _learner(name: str, model: Model) -> Learner:
    if not (model.estimator and model.origin):
        return model.learner
    return Estimator(
        model=name,
        estimator=model.estimator,
        params=model.params,
        digest=model.origin.digest,
        **model.fit.model_dump(include=SAMPLING),
    )


def _leaves(config: Config, name: str) -> list[tuple[str, Family]]:
    """Without their labels, so that rewording one reruns nothing."""
    return [(n, own.model_copy(update={"label": None})) for n, own in config.leaves(name).items()]


def _ablations(whole: Scorer) -> Iterator[Scorer]:
    names = {name for name, _ in whole.families}
    operational = {name for name, own in whole.families if own.provenance == OPERATIONAL}
    parts = {
        OPERATIONAL: (operational, Depth.HEADLINE),
        WITHOUT_OPERATIONAL: (names - operational, Depth.HEADLINE),
    }
    for name, _ in whole.families:
        parts[name] = {name}, Depth.HEADLINE if whole.thorough else Depth.RANKING
        if whole.thorough:
            parts[f"without_{name}"] = names - {name}, Depth.HEADLINE
    for features, (kept, depth) in parts.items():
        if kept and kept != names:
            yield Scorer(
                name=whole.name,
                features=features,
                depth=depth,
                batch=whole.batch,
                families=[family for family in whole.families if family[0] in kept],
                learner=whole.learner,
                probability=True,
                ablation=True,
            )
