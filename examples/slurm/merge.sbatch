#!/usr/bin/env bash
#SBATCH --job-name=casemark-merge
#SBATCH --mem=2G
#SBATCH --time=0:15:00
#SBATCH --requeue
#SBATCH --kill-on-invalid-dep=yes
# Joins the shards. If one of them failed, Slurm cancels this job.
set -euo pipefail
casemark=$1 parts=$2 shards=$3
shift 3

folders=()
for ((shard = 1; shard <= shards; shard++)); do
  folders+=("$parts/$shard")
done
exec "$casemark" merge "$@" "${folders[@]}"
