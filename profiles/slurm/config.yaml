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
  read_scores: read_scores
  probe: probe
  discrimination: questions
  thresholds: questions
  case_mix: questions
  leakage: questions
  threshold_grid: questions
group-components:
  features: 8
  read_scores: 8
  probe: 4
  questions: 8

# Your cluster may need these:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
