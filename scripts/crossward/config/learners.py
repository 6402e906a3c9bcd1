"""How a model is fitted."""

from typing import Any, Literal

from pydantic import Field

from crossward.config.base import Section


class Learner(Section):
    """A class of model, and its settings."""

    kind: Literal["logistic", "boosted"] = "boosted"
    """L2 logistic regression on standardised features, or gradient-boosted trees."""
    penalty: float | None = Field(None, gt=0)
    """The L2 penalty on coefficients or leaf values; by default 1 (logistic) or 200 (boosted)."""
    trees: int = Field(170, ge=1, le=5000)
    """Boosted: how many trees."""
    depth: int = Field(5, ge=1, le=12)
    """Boosted: the depth of each tree."""
    learning_rate: float = Field(0.07, gt=0, le=1)
    """Boosted: how much of each tree is kept."""
    min_leaf: float = Field(60, ge=0)
    """Boosted: the least evidence in a leaf, roughly in positive hours; less on small data."""
    feature_share: float = Field(0.3, gt=0, le=1)
    """Boosted: the share of the features that each tree may use."""
    bins: int = Field(64, ge=2, le=1024)
    """Boosted: the most places at which a feature can be cut."""
    negatives: float = Field(5, gt=0)
    """Negative hours sampled for each positive one. Weights make up for the rest."""
    max_rows: int = Field(400_000, ge=1000)
    """The most hours that a fit samples."""


class Estimator(Learner):
    """A user's classifier. Of a learner's settings, it takes only the sampling of hours."""

    kind: Literal["sklearn"] = "sklearn"  # type: ignore[assignment]
    model: str
    estimator: str
    params: dict[str, Any]
    digest: str  # of its code, so that an edit reruns its fits

    @property
    def where(self) -> str:
        return f"The estimator of models.{self.model}"


# The correction that a few hundred to a few thousand local admissions add to a source model.
UPDATE = Learner(trees=60, depth=4, learning_rate=0.05)

# Tells two sites apart. XGBoost's stock settings, with half the trees: decimals need fine bins.
PROBE = Learner(
    trees=50, depth=6, learning_rate=0.3, bins=256, feature_share=1, min_leaf=1, penalty=1
)
