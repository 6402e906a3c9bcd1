# The fixes. Their fits never depend on a threshold.


rule update:
    """Learn corrections to a model from each target's local sample."""
    input:
        admissions=plan.admissions,
        hours=plan.hours,
        features=plan.features,
        bases=plan.bases,
    output:
        scores=f"{PRIVATE}/updates/{SCORER}.parquet",
        corrections=f"{PRIVATE}/updates/{SCORER}.json",
    log:
        f"{LOGS}/update/{SCORER}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        **tracked(plan, "update"),
    script:
        "../../scripts/update.py"


rule draw_updates:
    """The same from growing samples, for the learning curve."""
    input:
        admissions=plan.admissions,
        hours=plan.hours,
        features=plan.features,
        scores=plan.scores,
    output:
        scores=f"{PRIVATE}/draws/{SCORER}.parquet",
    log:
        f"{LOGS}/draw_updates/{SCORER}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        **tracked(plan, "draw_updates"),
    script:
        "../../scripts/draw_updates.py"


rule remedies:
    """Judge every remedy on admissions that it did not use."""
    input:
        unpack(plan.remedy_fits),
        admissions=plan.admissions,
        bases=plan.bases,
    output:
        estimates=f"{ESTIMATES}/remedies/{SCORER}.parquet",
        policies=directory(f"{PRIVATE}/policies/{SCORER}"),
    log:
        f"{LOGS}/remedies/{SCORER}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=15),
    params:
        **tracked(plan, "remedies"),
    script:
        "../../scripts/remedies.py"


rule threshold_grid:
    """Judge many thresholds likewise, so that new limits need only a new verdict."""
    input:
        admissions=plan.admissions,
        scores=plan.scores,
    output:
        estimates=f"{ESTIMATES}/threshold_grid/{SCORER}.parquet",
    log:
        f"{LOGS}/threshold_grid/{SCORER}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=30),
    params:
        **tracked(plan, "threshold_grid"),
    script:
        "../../scripts/threshold_grid.py"
