# From each site's files to its stored tables and features.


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
        settings=lambda wildcards: "{}",
    script:
        "../../scripts/download.py"


rule ingest:
    """Read, bin and check one site."""
    input:
        files=plan.raw_files,
        records=folder.records(),
    output:
        admissions=f"{PRIVATE}/sites/{{site}}/admissions.parquet",
        hours=f"{PRIVATE}/sites/{{site}}/hours.parquet",
        flow=f"{PRIVATE}/sites/{{site}}/flow.parquet",
        channels=f"{PRIVATE}/sites/{{site}}/channels.parquet",
        digests=f"{PRIVATE}/sites/{{site}}/digests.json",
    log:
        f"{LOGS}/ingest/{{site}}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=40),
    params:
        **tracked(plan, "ingest"),
    script:
        "../../scripts/ingest.py"


rule features:
    """Compute one family at one site."""
    input:
        admissions=rules.ingest.output.admissions,
        hours=rules.ingest.output.hours,
        channels=rules.ingest.output.channels,
    output:
        features=f"{PRIVATE}/sites/{{site}}/features/{{family}}.parquet",
    log:
        f"{LOGS}/features/{{site}}/{{family}}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs(per_mb=1),
    params:
        **tracked(plan, "features"),
    script:
        "../../scripts/features.py"
