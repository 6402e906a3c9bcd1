"""Which of a fitted model's features travel? Part of the diagnosis section."""

from collections.abc import Iterator

from crossward.report.blocks import Block, Row, Table
from crossward.report.lookup import Audit, Results, place
from crossward.report.sections import common
from crossward.report.sections.common import measures
from crossward.report.sections.transport import share
from crossward.wording import cell, in_sentence, listed


def blocks(results: Results) -> Iterator[Block]:
    fitted = [audit for audit in results.audits if audit.model.fitted]
    yield Table(
        "provenance",
        "Each family of features, fitted alone",
        "Physiological features describe the patient; operational ones describe what staff do. "
        "Site AUC is how well a family tells the two places apart, and the transported share is "
        "how much of its signal above chance survives the move. A family can lose signal and "
        "still be worth keeping.",
        "ranking, probe",
        common.moves(fitted),
        list(_provenance(results, fitted)),
        groups=2,
    )
    for audit in fitted:
        yield from filter(
            None, (_advice(results, audit, entry) for entry in results.verdicts(audit))
        )
    yield Table(
        "ablations",
        "The model refitted on some of its features",
        "Each refit has its own threshold, picked at home. A change is the refit less the whole "
        "model, on the same admissions. A negative change in the gap means that the refit loses "
        "less by moving.",
        "ranking, alerts",
        common.moves(fitted),
        list(_ablations(results, fitted)),
        groups=2,
        folded=True,
    )


def losing_signal(results: Results, verdict: dict) -> str:
    names = "; ".join(
        f"{in_sentence(results.family_label(entry['family']))} ({entry['provenance']})"
        for entry in verdict["families_losing_signal"]
    )
    return names and f"Features that lose signal: {names}."


def _provenance(results: Results, audits: list[Audit]) -> Iterator[Row]:
    for audit, cohort, row in common.targets(audits):
        for family in results.config.leaves(audit.model.features):
            home, away = (
                audit.rows.where(cohort=side, features=family, repeat=None, analysis="ablation")
                for side in (audit.move.source, cohort)
            )
            probe = audit.move.rows.where(analysis="probe", features=family, cohort=cohort)
            if away:
                yield row | {
                    "Family": results.family_label(family),
                    "Provenance": results.provenance(family),
                    **measures(probe, "site_auc", "site_auc_common_precision"),
                    "AUROC at home": cell(home.one("auroc")),
                    "AUROC away": cell(away.one("auroc")),
                    "AUROC gap": cell(away.one("auroc_gap")),
                    "Transported share": share(away.one("transported_share")),
                }


def _advice(results: Results, audit: Audit, verdict: dict) -> str:
    losing = losing_signal(results, verdict)
    changes = {"drop": "dropping", "re-estimate": "re-estimating"}
    helps = [
        f"{changes[verb]} {in_sentence(results.family_label(family))}"
        for verb, _, family in (advice.partition(" ") for advice in verdict["family_advice"])
    ]
    if not losing and not helps:
        return ""
    return " ".join(
        [
            f"{audit.label} at {place(verdict['cohort'])}.",
            *filter(None, [losing]),
            f"On held-out admissions there, utility gains from {listed(helps)}."
            if helps
            else "Dropping or re-estimating features was not shown to help there.",
        ]
    )


def _ablations(results: Results, audits: list[Audit]) -> Iterator[Row]:
    for audit, cohort, first in common.cohorts(audits):
        refits = audit.at(cohort, "ablation").by("features")
        refits = {name: own for name, own in refits.items() if "utility" in own.by("metric")}
        whole = {audit.model.features: audit.at(cohort)} if refits else {}
        for name, own in (whole | refits).items():
            frozen = own.where(policy="frozen")
            alone = "" if name in whole or name.startswith("without_") else " alone"
            yield first | {
                "Features": "The whole model"
                if name in whole
                else results.family_label(name) + alone,
                **measures(own, "auroc", "auroc_hour_matched"),
                **measures(frozen, "utility"),
                **(
                    {}
                    if name in whole
                    else {
                        "Change in AUROC": cell(own.one("auroc_difference")),
                        "Change in utility": cell(frozen.one("utility_difference")),
                        "Change in the AUROC gap": cell(own.one("auroc_gap_difference")),
                    }
                ),
            }
