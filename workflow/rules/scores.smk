# Fitted models' scores, and every model's alert rule. Given scores are in the stored hours.

from crossward.asking import freezing
from crossward.models import scoring


rule fit:
    """Fit one model class on one family at a source."""
    input:
        lambda w: plan.stored(scoring.inputs(plan.place(w), families_of(plan.scorer(w)))),
    output:
        f"{PRIVATE}/{store.MODEL}",
        f"{PRIVATE}/{store.SOURCE_SCORES}",
    log:
        f"{LOGS}/fit/{{place}}/{{scorer}}.log",
    benchmark:
        f"{TIMES}/fit/{{place}}/{{scorer}}.tsv"
    conda:
        ENV
    threads: fit_threads
    resources:
        **needs(),
    params:
        settings=reads(
            place=plan.place,
            key=lambda w: w.scorer,
            families=lambda w: families_of(plan.scorer(w)),
            learner=lambda w: plan.scorer(w).learner,
            cross_fit=lambda w: plan.scorer(w).has_rule,
        ),
        code=code("fit"),
    script:
        "../../scripts/fit.py"


rule score:
    """Score one target with a model and its ablations."""
    input:
        batch_inputs,
    output:
        f"{PRIVATE}/{store.TARGET_SCORES}",
    log:
        f"{LOGS}/score/{{place}}/{{batch}}.log",
    benchmark:
        f"{TIMES}/score/{{place}}/{{batch}}.tsv"
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        settings=reads(
            place=plan.place,
            batch=lambda w: [own.for_scoring for own in plan.batch(w)],
        ),
        code=code("score"),
    script:
        "../../scripts/score.py"


rule freeze:
    """Settle the alert rules of a model and its ablations, at the source."""
    input:
        lambda w: plan.stored(freezing.inputs(plan.place(w), plan.with_rules(w))),
    output:
        f"{PRIVATE}/{store.RULES}",
    log:
        f"{LOGS}/freeze/{{place}}/{{batch}}.log",
    benchmark:
        f"{TIMES}/freeze/{{place}}/{{batch}}.tsv"
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=10),
    params:
        settings=reads(
            place=plan.place,
            scorers=plan.with_rules,
            given=lambda w: freezing.as_given(audit, plan.with_rules(w)),
            utility=audit.utility,
        ),
        code=code("freeze"),
    script:
        "../../scripts/freeze.py"
