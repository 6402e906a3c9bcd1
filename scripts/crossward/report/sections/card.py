"""The model card: what the run knows of each audited model."""

from pathlib import PurePath

from crossward.ledger import Row
from crossward.report import terms
from crossward.report.blocks import Facts, Section, section
from crossward.report.lookup import Audit, Results, place
from crossward.wording import cell, hours, in_sentence, listed

ORDER = 80


def build(results: Results) -> Section:
    return section(
        "card",
        "Model card",
        "What this run knows of each model. Its owner, its intended use, the response to an alert "
        "and the plan for monitoring it are for the committee to add.",
        (Facts(audit.title, _entries(results, audit)) for audit in results.audits),
    )


def answers(results: Results, audit: Audit, verdict: Row) -> dict[str, str]:
    """A saved model's true home is in another run."""
    if audit.model.kind != "saved" or not (origin := audit.model.origin):
        return {}
    said = ["It was fitted elsewhere, and none of that data is here."]
    if audit.move.targets:
        said.append(f"“Home” is {place(audit.move.source)}, and not where it was fitted.")
    else:
        said.append(
            "So it is compared with no alerts, always alerting, the clock and any limits, "
            "and not with how it did there."
        )
    theirs, ours = origin.outcome, results.config.outcome
    if theirs and (theirs.name.lower(), theirs.horizon) != (ours.name.lower(), ours.horizon):
        said.append(f"It was made to warn of {theirs.name} within {hours(theirs.horizon)}.")
    cohorts = results.config.all_boundaries[audit.move.name].cohorts
    for name in next(own.site for own in cohorts if own.name == verdict["cohort"]):
        site = results.config.sites[name]
        held = results.config.all_channels if site.channels is None else site.channels
        lacking = [channel for channel in origin.channels if channel not in held]
        mapped = {key.replace("born", "age") for key, column in site.columns if column}
        lacking += [key for key in origin.facts if site.format == "table" and key not in mapped]
        if lacking:
            said.append(f"It reads {listed(lacking)}, which {name} does not map, and goes without.")
    return {"Saved model": " ".join(said)}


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
        "sklearn": f"The classifier {PurePath(audit.model.estimator or '').name}"
        + "".join(f", {key} {value}" for key, value in audit.model.params.items())
        + ". No policy file is saved for it.",
        "saved": "A model that another run fitted and saved. It is not refitted here.",
        "rule": "A bedside rule, scored as far as the recorded measurements allow.",
        "given": "Scores that were supplied with the data.",
    }[audit.model.kind]


def _inputs(results: Results, audit: Audit) -> str:
    if audit.model.kind == "given":
        return "Not known to this audit. Ask whoever supplied the scores."
    if audit.model.kind == "saved" and (origin := audit.model.origin):
        names = [*map(results.channel_label, origin.channels), *origin.facts]
        return f"{listed(names, len(names))}."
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
