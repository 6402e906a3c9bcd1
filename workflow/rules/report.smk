# From the stored answers to what people read.

from crossward.disclosure import sharing
from crossward.jobs.fingerprint import LIBRARIES, version

# As text, since the order of sites, models and boundaries is the order of the report.
CONFIG = audit.model_dump_json()


rule compare:
    """Join the answers, and compare their stored draws."""
    input:
        plan.stored(*(own.inputs() for own in plan.comparisons)),
    output:
        f"{PRIVATE}/{store.ESTIMATES}",
    log:
        f"{LOGS}/compare.log",
    benchmark:
        f"{TIMES}/compare.tsv"
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        settings=reads(comparisons=plan.comparisons),
        code=code("compare"),
    script:
        "../../scripts/compare.py"


rule verdict:
    """Apply the limits and the stated rules."""
    input:
        plan.stored([store.ESTIMATES]),
    output:
        f"{PRIVATE}/{store.VERDICTS}",
    log:
        f"{LOGS}/verdict.log",
    benchmark:
        f"{TIMES}/verdict.tsv"
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        settings=reads(limits=audit.limits, provenance=plan.provenance),
        code=code("verdict"),
    script:
        "../../scripts/verdict.py"


rule disclose:
    """Suppress small counts. This is the only way out of private/."""
    input:
        plan.stored(sharing.inputs(audit)),
    output:
        [f"{RESULTS}/{name}" for name in folder.SHARED],
    log:
        f"{LOGS}/disclose.log",
    benchmark:
        f"{TIMES}/disclose.tsv"
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        settings=reads(
            config=CONFIG,
            versions={library: version(library) for library in LIBRARIES},
            replay=bool(plan.replayed),
        ),
        code=code("disclose"),
    script:
        "../../scripts/disclose.py"


rule report:
    """Draw the report, with tables/ and figures/, from the shared files alone."""
    input:
        rules.disclose.output,
        folder.witness(RESULTS, "report"),
    output:
        f"{RESULTS}/report.html",
    log:
        f"{LOGS}/report.log",
    benchmark:
        f"{TIMES}/report.tsv"
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        settings=reads(config=CONFIG),
        code=code("report"),
    script:
        "../../scripts/report.py"


rule policies:
    """Save each remedy under private/policies/."""
    input:
        plan.stored(*(own.inputs() for own in plan.remedied)),
        folder.witness(RESULTS, "policies"),
    output:
        done=f"{PRIVATE}/manifests/policies.done",
    log:
        f"{LOGS}/policies.log",
    benchmark:
        f"{TIMES}/policies.tsv"
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        settings=reads(remedied=plan.remedied, channels=audit.all_channels),
        code=code("save_policies"),
    script:
        "../../scripts/save_policies.py"


rule replay:
    """Step through single admissions. This page holds patient-level data."""
    input:
        plan.stored(*(own.inputs() for own in plan.replayed)),
    output:
        page=f"{PRIVATE}/replay.html",
    log:
        f"{LOGS}/replay.log",
    benchmark:
        f"{TIMES}/replay.tsv"
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        settings=reads(
            shown=plan.replayed,
            channels=list(audit.all_channels.items()),
            simulated=[name for name in audit.used_sites if audit.sites[name].simulate],
            outcome=audit.outcome,
            alerts=audit.alerts,
        ),
        code=code("replay"),
    script:
        "../../scripts/replay.py"
