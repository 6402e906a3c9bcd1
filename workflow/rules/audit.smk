# The questions. Each rule writes rows of the one estimates table.


rule describe:
    """Who is in each cohort?"""
    input:
        admissions=plan.admissions,
        hours=plan.hours,
    output:
        estimates=f"{ESTIMATES}/cohorts/{{boundary}}.parquet",
    log:
        f"{LOGS}/describe/{{boundary}}.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        **tracked(plan, "describe"),
    script:
        "../../scripts/describe.py"


rule probe:
    """Does one family give the site away?"""
    input:
        admissions=plan.admissions,
        hours=plan.hours,
    output:
        estimates=f"{ESTIMATES}/probe/{{boundary}}/{{family}}.parquet",
    log:
        f"{LOGS}/probe/{{boundary}}/{{family}}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=1),
    params:
        **tracked(plan, "probe"),
    script:
        "../../scripts/probe.py"


rule discrimination:
    """Do the scores rank well, and are they calibrated?"""
    input:
        admissions=plan.admissions,
        scores=plan.scores,
    output:
        estimates=f"{ESTIMATES}/discrimination/{SCORER}.parquet",
    log:
        f"{LOGS}/discrimination/{SCORER}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=30),
    params:
        **tracked(plan, "discrimination"),
    script:
        "../../scripts/discrimination.py"


rule thresholds:
    """What do the alerts win and cost, and where did the utility go?"""
    input:
        admissions=plan.admissions,
        scores=plan.scores,
    output:
        estimates=f"{ESTIMATES}/thresholds/{SCORER}.parquet",
    log:
        f"{LOGS}/thresholds/{SCORER}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=30),
    params:
        **tracked(plan, "thresholds"),
    script:
        "../../scripts/thresholds.py"


rule spread:
    """How much does the split decide?"""
    input:
        admissions=plan.admissions,
        scores=plan.repeated_scores,
    output:
        estimates=f"{ESTIMATES}/spread/{SCORER}.parquet",
    log:
        f"{LOGS}/spread/{SCORER}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=10),
    params:
        **tracked(plan, "spread"),
    script:
        "../../scripts/spread.py"


rule leakage:
    """How much would a leak have flattered?"""
    input:
        admissions=plan.admissions,
        scores=plan.scores,
        leaky=rules.leak.output.scores,
    output:
        estimates=f"{ESTIMATES}/leakage/{{mistake}}/{SCORER}.parquet",
    log:
        f"{LOGS}/leakage/{{mistake}}/{SCORER}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=30),
    params:
        **tracked(plan, "leakage"),
    script:
        "../../scripts/leakage.py"


rule reweight:
    """Weight each target to the source's case mix; no model or threshold is involved."""
    input:
        admissions=plan.admissions,
        hours=plan.hours,
    output:
        odds=f"{PRIVATE}/case_mix/{{boundary}}.parquet",
        estimates=f"{ESTIMATES}/balance/{{boundary}}.parquet",
    log:
        f"{LOGS}/reweight/{{boundary}}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=10),
    params:
        **tracked(plan, "reweight"),
    script:
        "../../scripts/reweight.py"


rule case_mix:
    """How much of the gap is the patients?"""
    input:
        admissions=plan.admissions,
        scores=plan.scores,
        odds=rules.reweight.output.odds,
    output:
        estimates=f"{ESTIMATES}/case_mix/{SCORER}.parquet",
    log:
        f"{LOGS}/case_mix/{SCORER}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=10),
    params:
        **tracked(plan, "case_mix"),
    script:
        "../../scripts/case_mix.py"
