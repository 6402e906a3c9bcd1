# Crossward: will an early-warning model still work at another hospital or unit?

import sys

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, f"{workflow.basedir}/scripts")

from crossward import store
from crossward.jobs import folder, machine
from crossward.jobs.fingerprint import code
from crossward.jobs.rules import drop_default_rate_limit, fit_threads, needs, reads
from crossward.jobs.run import planned

# The config is checked here, before any job starts. With no --configfile, it is the demo.
plan = planned(
    workflow.config_settings.configfiles,
    workflow.config_settings.config,
    acts=workflow.is_main_process and not workflow.output_settings.dryrun,
)
audit, RESULTS, PRIVATE = plan.config, plan.results, plan.private
LOGS, TIMES = f"{PRIVATE}/logs", f"{PRIVATE}/benchmarks"
ENV = f"{workflow.basedir}/envs/crossward.yaml"

if workflow.is_main_process:
    folder.inspect(RESULTS, plan.tables())

machine.quote_the_interpreter()
# Snakemake caps the threads of OpenMP and BLAS, but not those of Polars.
shell.prefix("set -euo pipefail; export POLARS_MAX_THREADS=$OMP_NUM_THREADS; ")


wildcard_constraints:
    site=r"[\w-]+",
    family=r"[\w-]+",
    batch=r"[\w-]+",
    place=r"[\w-]+/[\w-]+",
    scorer=r"[\w-]+/[\w-]+",


onstart:
    folder.claim(RESULTS)
    drop_default_rate_limit(workflow.scheduler)


onerror:
    folder.show_refusal(RESULTS)


include: "workflow/rules/common.smk"
include: "workflow/rules/sites.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/questions.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        rules.report.output,
        rules.policies.output,
        rules.replay.output if plan.replayed else [],
