"""Bedside scores, as far as the channels allow. A value never measured scores no points."""

from collections.abc import Callable

import polars as pl

Latest = Callable[[str], pl.Expr]  # a channel's latest value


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
        *(last("Bilirubin_total") >= limit for limit in (1.2, 2, 6, 12)),
        *(last("Creatinine") >= limit for limit in (1.2, 2, 3.5, 5)),
        last("MAP") < 70,
    )


SCORES = {"sirs": sirs, "qsofa": qsofa, "news": news, "sofa": sofa}


def _beyond(value: pl.Expr, *, at_most: list[float], above: list[float]) -> list[pl.Expr]:
    return [value <= limit for limit in at_most] + [value > limit for limit in above]


def _points(*criteria: pl.Expr) -> pl.Expr:
    return pl.sum_horizontal(criterion.fill_null(False).cast(pl.Int8) for criterion in criteria)
