"""Bedside scores, as far as the channels allow. A value never measured scores no points."""

from collections.abc import Callable

import polars as pl

from crossward.config.channels import dictionary

Latest = Callable[[str], pl.Expr]  # a channel's latest value
FLOAT32_ERROR = 2**-23  # as a share of the value


def sirs(last: Latest) -> pl.Expr:
    """Without immature white cells."""
    return _points(
        (last("Temp") > 38) | (last("Temp") < 36),
        last("HR") > 90,
        (last("Resp") > 20) | (last("PaCO2") < 32),
        (last("WBC") > 12) | (last("WBC") < 4),
    )


def qsofa(last: Latest) -> pl.Expr:
    """Without mentation."""
    return _points(last("Resp") >= 22, last("SBP") <= 100)


def news(last: Latest) -> pl.Expr:
    """Without consciousness. An FiO2 above that of room air stands for supplemental oxygen."""
    # A limit is listed once for each point that passing it adds.
    return _points(
        *_beyond(last("Resp"), at_most=[11, 8, 8], above=[20, 20, 24]),
        *_beyond(last("O2Sat"), at_most=[95, 93, 91], above=[]),
        *_beyond(last("FiO2"), at_most=[], above=[0.215, 0.215]),
        *_beyond(last("Temp"), at_most=[36, 35, 35], above=[38, 39]),
        *_beyond(last("SBP"), at_most=[110, 100, 90], above=[219, 219, 219]),
        *_beyond(last("HR"), at_most=[50, 40, 40], above=[90, 110, 130]),
    )


def sofa(last: Latest) -> pl.Expr:
    """Coagulation, liver, kidney and low pressure; without lungs, brain, urine or vasopressors."""
    return _points(
        *(last("Platelets") < limit for limit in (150, 100, 50, 20)),
        *_in_either_unit(last, "Bilirubin_total", {1.2: 20, 2: 33, 6: 102, 12: 204.1}),
        *_in_either_unit(last, "Creatinine", {1.2: 110, 2: 171, 3.5: 300, 5: 440.1}),
        last("MAP") < 70,
    )


SCORES = {"sirs": sirs, "qsofa": qsofa, "news": news, "sofa": sofa}


def _in_either_unit(last: Latest, name: str, limits: dict[float, float]) -> list[pl.Expr]:
    """Sepsis-3's limits in mg/dL, and its limits in µmol/L, which are not their exact equals.

    Values arrive in mg/dL. One that was charted in µmol/L is a round number only in that unit.
    """
    value = last(name)
    conversion = dictionary()[name].conversion("umol/L")
    assert conversion
    micromoles = value.cast(pl.Float64) / conversion[1]
    converted = _is_round(micromoles, 1) & ~_is_round(value.cast(pl.Float64), 3)
    return [
        pl.when(converted).then(micromoles.round(1) >= micromolar).otherwise(value >= limit)
        for limit, micromolar in limits.items()
    ]


def _is_round(value: pl.Expr, decimals: int) -> pl.Expr:
    return (value - value.round(decimals)).abs() <= value * FLOAT32_ERROR


def _beyond(value: pl.Expr, *, at_most: list[float], above: list[float]) -> list[pl.Expr]:
    return [value <= limit for limit in at_most] + [value > limit for limit in above]


def _points(*criteria: pl.Expr) -> pl.Expr:
    return pl.sum_horizontal(criterion.fill_null(False).cast(pl.Int8) for criterion in criteria)
