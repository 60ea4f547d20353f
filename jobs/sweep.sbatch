#!/usr/bin/env bash
#SBATCH --job-name=halosparse-sweep
#SBATCH --output=sweep-%j.log
# The runs of a sweep on one number of ranks. sweep.py submits it from the sweep's folder.
# shellcheck source=common.sh
source "${HSP_JOBS:-$SLURM_SUBMIT_DIR/jobs}/common.sh"

load_modules
exec "$python" "$HSP_JOBS/sweep.py" . --local --only "$(job_ranks)"
