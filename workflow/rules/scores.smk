# Everything that makes a table of scores. All later rules read only that and the admissions.


rule fit:
    """Fit one model class on one family at a source, and score the whole boundary."""
    input:
        admissions=plan.admissions,
        hours=plan.hours,
        features=plan.features,
    output:
        scores=f"{PRIVATE}/scores/fitted/{SCORER}.parquet",
        models=f"{PRIVATE}/scores/fitted/{SCORER}.json",
    log:
        f"{LOGS}/fit/{SCORER}.log",
    conda:
        ENV
    threads: fit_threads
    resources:
        **needs(),
    params:
        **tracked(plan, "fit"),
    script:
        "../../scripts/fit.py"


use rule fit as refit with:
    output:
        scores=f"{PRIVATE}/repeats/fitted/{SCORER}.parquet",
        models=f"{PRIVATE}/repeats/fitted/{SCORER}.json",
    log:
        f"{LOGS}/refit/{SCORER}.log",
    params:
        **tracked(plan, "refit", script="fit"),


rule read_scores:
    """Take given scores, a bedside rule or the clock."""
    input:
        admissions=plan.admissions,
        hours=plan.hours,
        features=plan.features,
    output:
        scores=f"{PRIVATE}/scores/read/{SCORER}.parquet",
    log:
        f"{LOGS}/read_scores/{SCORER}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        **tracked(plan, "read_scores"),
    script:
        "../../scripts/read_scores.py"


rule leak:
    """Fit with a leak on purpose. Only the rule `leakage` reads these scores."""
    input:
        admissions=plan.admissions,
        hours=plan.hours,
        features=plan.features,
    output:
        scores=f"{PRIVATE}/leaks/{{mistake}}/{SCORER}.parquet",
    log:
        f"{LOGS}/leak/{{mistake}}/{SCORER}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        **tracked(plan, "leak"),
    script:
        "../../scripts/leak.py"
