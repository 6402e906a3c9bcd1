# Snakemake applies this to every run, over any --profile: keep cores and executors out of it.
rerun-incomplete: true
nolock: true  # the workflow locks its results folder itself, in a way that a kill releases
scheduler: greedy  # the default starts a solver for each round of jobs
