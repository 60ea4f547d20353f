#!/usr/bin/env bash
#SBATCH --job-name=halosparse-solve
#SBATCH --output=solve-%j.log
# One solve on all the job's ranks. Its result is solve-JOB.json.
# Usage: jobs/submit --ranks N solve SOURCE [flags of halosparse solve]
# shellcheck source=common.sh
source "${HSP_JOBS:-$SLURM_SUBMIT_DIR/jobs}/common.sh"

exec "$HSP_JOBS/launch" "$(job_ranks)" solve --json "$@" >"solve-$SLURM_JOB_ID.json"
