#!/usr/bin/env bash
#SBATCH --job-name=halosparse-validate
#SBATCH --output=validate-%j.log
# Checks that products and solves on all the job's GPUs give the one-GPU answer, by every transport.
# Usage: jobs/submit [--ranks N] validate [flags of validate.py]
# shellcheck source=common.sh
source "${HSP_JOBS:-$SLURM_SUBMIT_DIR/jobs}/common.sh"

load_modules
exec "$python" "$HSP_JOBS/validate.py" --ranks "$(job_ranks)" "$@"
