#!/usr/bin/env bash
#SBATCH --job-name=casemark-shard
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --time=1:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# One task of the array that `submit` starts. After a requeue it runs only what is left.
set -euo pipefail
casemark=$1 part=$2/$SLURM_ARRAY_TASK_ID shards=$3
shift 3

rm -f "$part/results.json"
status=0
"$casemark" grade --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$part" \
  --jobs "$SLURM_CPUS_PER_TASK" "$@" || status=$?
# A grader fault on some students must not hold up the rest: the merge job reports it.
if ((status == 3)) && [[ -f $part/results.json ]]; then
  exit 0
fi
exit "$status"
