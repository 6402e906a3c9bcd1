"""The model card: what the run knows of each audited model."""

from crossward.report import terms
from crossward.report.blocks import Facts, Section, section
from crossward.report.lookup import Audit, Results, place
from crossward.wording import cell, in_sentence, listed

ORDER = 80


def build(results: Results) -> Section:
    return section(
        "card",
        "Model card",
        "What this run knows of each model. Its owner, its intended use, the response to an alert "
        "and the plan for monitoring it are for the committee to add.",
        (Facts(audit.title, _entries(results, audit)) for audit in results.audits),
    )


def _entries(results: Results, audit: Audit) -> dict[str, str]:
    model, move = audit.model, audit.move
    performance = [
        f"{move.label(cohort)}: "
        + (
            f"AUROC {cell(own.one('auroc'))}, utility {cell(own.one('utility', policy='frozen'))}."
            if (own := audit.at(cohort)).one("auroc")
            else f"{cell(own.one('auroc'))}."
        )
        for cohort in move.cohorts
    ]
    scale = "probability" if model.is_probability else "score, not taken to be a probability"
    return {
        "Model": _kind(audit),
        "Inputs": _inputs(results, audit),
        "Output": f"Each hour, a {scale}. {terms.outcome(results, move)}",
        "Alerts": f"{terms.threshold(audit)} Repeats: {terms.muting(audit)}.",
        "Development": _development(results, audit),
        "Performance": "\n".join(performance),
        "Not covered": "Any other place, period or threshold, and any effect on care or outcomes.",
    }


def _kind(audit: Audit) -> str:
    fit = audit.model.learner
    return {
        "boosted": f"Gradient-boosted trees: {fit.trees} of depth {fit.depth}, "
        f"at a learning rate of {fit.learning_rate:g}.",
        "logistic": "Logistic regression on standardised features, with an L2 penalty.",
        "rule": "A bedside rule, scored as far as the recorded measurements allow.",
        "given": "Scores that were supplied with the data.",
    }[audit.model.kind]


def _inputs(results: Results, audit: Audit) -> str:
    if audit.model.kind == "given":
        return "Not known to this audit. Ask whoever supplied the scores."
    if audit.model.rule == "clock":
        return "Hours since the stay began."
    kinds: dict[str, list[str]] = {}
    for name, family in results.config.leaves(audit.model.rule or audit.model.features).items():
        kinds.setdefault(str(family.provenance), []).append(in_sentence(results.family_label(name)))
    return "\n".join(f"{kind.capitalize()}: {'; '.join(names)}." for kind, names in kinds.items())


def _development(results: Results, audit: Audit) -> str:
    source, boundary = place(audit.move.source), results.config.all_boundaries[audit.move.name]
    if audit.model.chose_nothing:
        return (
            f"Nothing was fitted or picked here, so all of {source} is evaluated. If the model was "
            "developed on those admissions, its figures there are flattered."
        )
    done = ["the fit"] * audit.model.fitted + ["the threshold"] * (audit.model.threshold is None)
    folds = f" The threshold comes from out-of-fold scores, in {boundary.folds} folds."
    return (
        f"{1 - boundary.test_share:.0%} of the admissions at {source} gave {listed(done)}; the "
        f"other {boundary.test_share:.0%} gave the figures there."
        + (folds if len(done) == 2 else "")
        + (" No target was used for either." if audit.move.targets and len(done) == 2 else "")
    )
