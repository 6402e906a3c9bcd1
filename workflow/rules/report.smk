# From the estimates to what people read.


rule gather:
    """Join the estimates, and take their paired differences."""
    input:
        estimates=plan.estimates,
    output:
        estimates=f"{PRIVATE}/estimates.parquet",
    log:
        f"{LOGS}/gather.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        **tracked(plan, "gather"),
    script:
        "../../scripts/gather.py"


rule verdict:
    """Apply the limits and the stated rules."""
    input:
        estimates=rules.gather.output.estimates,
    output:
        verdicts=f"{PRIVATE}/verdicts.json",
    log:
        f"{LOGS}/verdict.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        **tracked(plan, "verdict"),
    script:
        "../../scripts/verdict.py"


rule report:
    """Write everything that is safe to share."""
    input:
        estimates=rules.gather.output.estimates,
        verdicts=rules.verdict.output.verdicts,
        flow=plan.at_sites("flow.parquet"),
        channels=plan.at_sites("channels.parquet"),
        digests=plan.at_sites("digests.json"),
    output:
        page=f"{RESULTS}/report.html",
        estimates_csv=f"{RESULTS}/estimates.csv",
        estimates=f"{RESULTS}/estimates.parquet",
        curves=f"{RESULTS}/curves.parquet",
        verdicts=f"{RESULTS}/verdicts.json",
        run=f"{RESULTS}/run.json",
        tables=directory(f"{RESULTS}/tables"),
        figures=directory(f"{RESULTS}/figures"),
    log:
        f"{LOGS}/report.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        **tracked(plan, "report"),
    script:
        "../../scripts/report.py"


rule replay:
    """Step through single admissions. This page holds patient-level data."""
    input:
        estimates=rules.gather.output.estimates,
        admissions=plan.at_sites("admissions.parquet"),
        hours=plan.at_sites("hours.parquet"),
        scores=[plan.scores_of(scorer) for scorer in plan.replayed],
    output:
        page=f"{PRIVATE}/replay.html",
    log:
        f"{LOGS}/replay.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        **tracked(plan, "replay"),
    script:
        "../../scripts/replay.py"
