"""What the config means, in sentences that several parts of the report share."""

from crossward.config.study import Config
from crossward.report import wording
from crossward.report.lookup import Audit, Move, Study, place
from crossward.report.wording import cell, hours
from crossward.schemas import TOO_LITTLE

AFTER_ONSET = {"exclude": "excluded", "challenge": "counted, as in the Challenge"}


def chose_nothing(audit: Audit) -> bool:
    return not audit.model.fitted and audit.model.threshold is not None


def threshold(audit: Audit) -> str:
    source, value = place(audit.move.source), audit.threshold
    if not value and wording.reason(value) == TOO_LITTLE:
        return f"No threshold could be picked at {source}."
    if not value:
        return f"At {source}, {wording.reason(value)}, so it never alerts."
    if (given := audit.model.threshold) is not None:
        return f"An alert is a score of {wording.number(given, '.12g')} or more, as given."
    return f"An alert is a score of {cell(value)} or more, picked at {source}."


def outcome(study: Study, move: Move) -> str:
    return (
        f"The score is to warn of {study.outcome} within {hours(study.config.outcome.horizon)}; "
        f"hours from onset on are {AFTER_ONSET[study.after_onset(move)]}."
    )


def limit(config: Config, name: str) -> str:
    side, _, metric = name.partition("_")
    value = getattr(config.limits, name)
    shown = f"{100 * value:g}%" if wording.form_of(metric).endswith("%") else f"{value:g}"
    return f"{wording.heading(metric)} {'at least' if side == 'min' else 'at most'} {shown}"


def limits(config: Config) -> list[str]:
    return [limit(config, name) for name in config.limits.model_dump(exclude_none=True)]
