# Add these lines to an experiment file, and submit slurm-driver.sbatch.
cluster:
  kind: slurm
  max_jobs: 40
  cores: 1
  memory_gb: 2
  walltime: "04:00:00"
  # queue: compute
  # account: my-project
  # interface: ib0
  # prologue: [module load python/3.11]
trials: best
