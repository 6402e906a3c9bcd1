# snakemake --profile profiles/slurm --configfile my.yaml     (needs: pip install ".[slurm]")
executor: slurm
jobs: 50
cores: 64
local-cores: 2
latency-wait: 60
retries: 2  # memory and run time grow with each attempt

# A cluster job takes seconds to start, so steps of a second or two travel together.
groups:
  features: features
  score: score
  probe: probe
  describe: cohorts
  reweighting: cohorts
  freeze: freeze
  ranking: ranking
  alerts: alerts
  curves: alerts
  case_mix: alerts
group-components:
  features: 8
  score: 4
  probe: 4
  cohorts: 8
  freeze: 8
  ranking: 8
  alerts: 8

# Your cluster may need these:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
