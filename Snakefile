# Crossward: will an early-warning model still work at another hospital or unit?

import sys

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, f"{workflow.basedir}/scripts")

from crossward.jobs import folder
from crossward.jobs.plan import SCORER
from crossward.jobs.rules import drop_default_rate_limit, fit_threads, needs, planned, tracked
from crossward.paths import DOWNLOADS

# The config is checked here, before any job starts. With no --configfile, it is the demo.
plan = planned(workflow.config_settings.configfiles, workflow.config_settings.config)
RESULTS, PRIVATE = plan.results, plan.private
ESTIMATES, LOGS = f"{PRIVATE}/estimates", f"{PRIVATE}/logs"
ENV = f"{workflow.basedir}/envs/crossward.yaml"

if workflow.is_main_process:
    folder.discard_damaged(RESULTS)

# Snakemake caps the threads of OpenMP and BLAS, but not those of Polars.
shell.prefix("set -euo pipefail; export POLARS_MAX_THREADS=$OMP_NUM_THREADS; ")


wildcard_constraints:
    site=r"[\w-]+",
    family=r"[\w-]+",
    boundary=r"[\w-]+",
    model=r"[\w-]+",
    features=r"[\w-]+",
    mistake="by_hour|from_future",


onstart:
    folder.claim(PRIVATE)
    drop_default_rate_limit(workflow.scheduler)


onerror:
    folder.show_refusal(PRIVATE)


include: "workflow/rules/sites.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/audit.smk"
include: "workflow/rules/remedies.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        rules.report.output,
        rules.replay.output if plan.replayed else [],
