#!/bin/bash
# The driver as a job of its own, which submits the workers that `cluster:` describes.
#   sbatch infra/slurm-driver.sbatch experiment.yaml runs/districts
# Submit it again to resume. `agrischolar status runs/districts` works from the login node.
#SBATCH --job-name=agrischolar-driver
#SBATCH --cpus-per-task=2
#SBATCH --mem=8G
#SBATCH --time=24:00:00
#SBATCH --requeue
# Five minutes before the end, so that it stops its workers and copies its databases back.
#SBATCH --signal=B:TERM@300

set -euo pipefail

config=${1:?Name the experiment file}
out=${2:?Name the output folder}

# By exec, so that the signal reaches it. The state folder must be on this node's own disk.
exec agrischolar backtest "$config" --out "$out" --state-dir "${TMPDIR:-/tmp}"
