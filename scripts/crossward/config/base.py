"""The base of every config section."""

from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator


class Section(BaseModel):
    """Refuses unknown keys, naming the nearest valid one. Field docstrings become the reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}; {nearest(key, list(cls.model_fields))}")
        return given


def nearest(name: object, known: list[str]) -> str:
    """A hint for a name that is not among the known ones."""
    close = get_close_matches(str(name).lower(), known, n=1, cutoff=0.5)
    return f"did you mean {close[0]!r}?" if close else f"choose from: {', '.join(known)}"


def as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


Names = Annotated[list[str], BeforeValidator(as_list)]  # one name, or a list of them
