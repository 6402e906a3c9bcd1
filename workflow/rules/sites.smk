# From each site's files to its stored tables, its features and its cohorts.

from crossward.cohorts import membership
from crossward.jobs.fingerprint import files_fingerprint
from crossward.load import is_download
from crossward.paths import DOWNLOADS

SITE_TABLES = ["admissions", "hours", "scores", "transfers", "flow", "channels"]


rule download:
    """Fetch one hospital of PhysioNet 2019; only where no `data` is given."""
    output:
        archive=f"{DOWNLOADS}/{{part}}.zip",
    log:
        f"{LOGS}/download/{{part}}.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        settings=reads(part=lambda w: w.part),
    script:
        "../../scripts/download.py"


rule ingest:
    """Read, bin and check one site."""
    input:
        lambda w: [*site_of(w).files(), *plan.stored()],
    output:
        expand(f"{PRIVATE}/{store.SITE}", table=SITE_TABLES, allow_missing=True),
        f"{PRIVATE}/{store.DIGESTS}",
    log:
        f"{LOGS}/ingest/{{site}}.log",
    benchmark:
        f"{TIMES}/ingest/{{site}}.tsv"
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=40),
    params:
        settings=reads(
            name=plan.site,
            site=lambda w: site_of(w).model_copy(update={"public": False}),
            outcome=audit.outcome.model_dump(exclude={"name"}),
            scores=lambda w: plan.score_columns(plan.site(w)),
            channels=lambda w: list(plan.channels_of(plan.site(w)).items()),
            _files=lambda w: files_fingerprint(
                f for f in site_of(w).files() if not is_download(f)
            ),
        ),
        code=code("ingest"),
    script:
        "../../scripts/ingest.py"


rule features:
    """Compute one family at one site."""
    input:
        lambda w: plan.stored(store.SITE.format(site=w.site, table=name) for name in SITE_TABLES),
    output:
        features=f"{PRIVATE}/{store.FEATURES}",
    log:
        f"{LOGS}/features/{{site}}/{{family}}.log",
    benchmark:
        f"{TIMES}/features/{{site}}/{{family}}.tsv"
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=1),
    params:
        settings=reads(
            site=plan.site,
            name=plan.family,
            family=lambda w: audit.all_families[plan.family(w)].model_dump(exclude={"label"}),
        ),
        code=features_code,
    script:
        "../../scripts/features.py"


rule enrol:
    """Settle which admissions one cohort holds, and split a source."""
    input:
        lambda w: plan.stored(membership.inputs(plan.place(w))),
    output:
        f"{PRIVATE}/{store.MEMBERS}",
    log:
        f"{LOGS}/enrol/{{place}}.log",
    benchmark:
        f"{TIMES}/enrol/{{place}}.tsv"
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **needs(),
    params:
        settings=reads(place=plan.place),
        code=code("enrol"),
    script:
        "../../scripts/enrol.py"
