"""Every set of scores that a config asks for: its models, their ablations, its families."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from crossward.config.families import Family
from crossward.config.models import CLOCK, Depth, Model
from crossward.config.study import Config

OPERATIONAL, WITHOUT_OPERATIONAL = "operational", "without_operational"
THOROUGH_REPEATS = 5


@dataclass(frozen=True)
class Scorer:
    """A model, on some features, at a boundary."""

    boundary: str
    name: str
    features: str | None
    model: Model
    families: dict[str, Family]
    depth: Depth
    analysis: str = "performance"
    repeats: int = 0

    @property
    def keys(self) -> dict[str, str | None]:
        """What its rows in the estimates share."""
        names = {"boundary": self.boundary, "model": self.name, "features": self.features}
        return {"analysis": self.analysis, "subgroup": "all", **names}

    @property
    def has_threshold(self) -> bool:
        return self.depth != "areas"

    @property
    def repicks(self) -> bool:
        return self.depth in ("baseline", "full")

    @property
    def calibrated(self) -> bool:
        return self.repicks and self.model.is_probability

    @property
    def chose_nothing(self) -> bool:
        return not self.model.fitted and self.model.threshold is not None

    def with_provenance(self, wanted: str, *, keep: bool = True) -> dict[str, Family]:
        return {n: own for n, own in self.families.items() if (own.provenance == wanted) == keep}


def scorers(config: Config) -> Iterator[Scorer]:
    for name, boundary in config.all_boundaries.items():
        repeats = boundary.repeats
        if repeats is None:
            repeats = THOROUGH_REPEATS if config.thorough else 0
        for family in config.families_of(name):
            for model, own_repeats in (
                (Model(kind="logistic"), repeats),
                (Model(kind="boosted"), 0),
            ):
                leaves = config.leaves(family)
                yield Scorer(name, model.kind, family, model, leaves, "areas", repeats=own_repeats)
        for label, model in config.models_of(name).items():
            features = model.features if model.fitted else None
            reads = features or (model.rule if model.rule != "clock" else None)
            depth: Depth = (
                "headline" if label == CLOCK else "baseline" if model.is_baseline else "full"
            )
            scorer = Scorer(
                name, label, features, model, config.leaves(reads) if reads else {}, depth
            )
            if depth != "full":
                yield scorer
                continue
            yield replace(scorer, repeats=0 if scorer.chose_nothing else repeats)
            yield from _ablations(scorer, config.thorough) if model.fitted else ()


def _ablations(whole: Scorer, thorough: bool) -> Iterator[Scorer]:
    parts = {
        OPERATIONAL: whole.with_provenance("operational"),
        WITHOUT_OPERATIONAL: whole.with_provenance("operational", keep=False),
    }
    depths: dict[str, Depth] = dict.fromkeys(parts, "headline")
    for name, family in whole.families.items():
        parts[name], depths[name] = {name: family}, "headline" if thorough else "areas"
        if thorough:
            rest = {other: own for other, own in whole.families.items() if other != name}
            parts[f"without_{name}"], depths[f"without_{name}"] = rest, "headline"
    model = whole.model.model_copy(update={"threshold": None})  # each picks its own
    for name, families in parts.items():
        if 0 < len(families) < len(whole.families):
            yield Scorer(
                whole.boundary, whole.name, name, model, families, depths[name], "ablation"
            )
