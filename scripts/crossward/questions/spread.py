"""How much does the split decide? The headline figures again, on each further split."""

from dataclasses import replace

from crossward.asking.question import Need, Question
from crossward.asking.subject import Subject
from crossward.cohorts import splits
from crossward.cohorts.scored import Scored
from crossward.config.alerts import Utility
from crossward.ledger import Ledger
from crossward.models.scoring import fit_at, matrix_of, scores_at
from crossward.questions import discrimination, repicking
from crossward.questions.repicking import Sweep
from crossward.questions.utility import at_the_rule
from crossward.scorers import Depth

DRAWS = 101  # only to tell whether a split's internal AUC is clear of chance


def refit(ledger: Ledger, subject: Subject) -> None:
    scorer, (source, *targets) = subject.scorer, subject.cohorts
    assert scorer.learner
    matrix, *away = (matrix_of(cohort, dict(scorer.families)) for cohort in subject.cohorts)
    for repeat in range(1, scorer.repeats + 1):
        fold = splits.source_folds(source.design, source.admissions, repeat)
        score, model = fit_at(
            source, matrix, scorer.learner, fold, cross_fit=scorer.has_rule, repeat=repeat
        )
        ledger.keep(f"{repeat} {source.name}", score)
        for target, own in zip(targets, away, strict=True):
            ledger.keep(f"{repeat} {target.name}", scores_at(target, own, model))


def ranking(ledger: Ledger, subject: Subject) -> None:
    for repeat in range(1, subject.scorer.repeats + 1):
        for cohort in _split(subject, repeat)[1:]:
            discrimination.areas(ledger.under(analysis="repeats", repeat=repeat), cohort)


def alerting(ledger: Ledger, subject: Subject, *, utility: Utility, sweep: Sweep) -> None:
    for repeat in range(1, subject.scorer.repeats + 1):
        rows = ledger.under(analysis="repeats", repeat=repeat)
        (development, *evaluated), rule = _split(subject, repeat), subject.rule
        rule = rule if rule.given else rule.picked(development, utility)
        for cohort in evaluated:
            at_the_rule(rows, cohort, rule, utility)
            repicking.repick(rows, cohort, rule, utility, sweep)


def _split(subject: Subject, repeat: int) -> list[Scored]:
    """The source's development part, its test part, and the targets."""
    cohorts = []
    for own in subject.everywhere:
        score = subject.kept(REFITS, f"{repeat} {own.records.name}")
        whole = own.whole if score is None else own.whole.by_hour(score)  # given ones serve all
        cohorts.append(replace(whole, weights=whole.weights[:, :DRAWS]))
    source, *targets = cohorts
    test = splits.source_folds(source.design, source.admissions, repeat) == splits.TEST
    return [source.where(~test), source.where(test), *targets]


REFITS = Question(
    "refits",
    refit,
    when=lambda scorer, place: scorer.repeats and scorer.learner,
    needs=Need.EVERY_COHORT | Need.FEATURES,
    fits=True,
)
SPREAD = Question(
    "spread",
    ranking,
    when=lambda scorer, place: scorer.repeats,
    needs=Need.EVERY_COHORT,
    after=(REFITS,),
)
SPREAD_OF_ALERTS = Question(
    "spread_of_alerts",
    alerting,
    depth=Depth.HEADLINE,
    when=SPREAD.when,
    needs=Need.EVERY_COHORT | Need.RULE,
    after=(REFITS,),
    shares="spread",
)
