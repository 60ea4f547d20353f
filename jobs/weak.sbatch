#!/usr/bin/env bash
#SBATCH --job-name=halosparse-weak
#SBATCH --output=weak-%j.log
# Weak scaling inside one allocation: a generated matrix that grows with 1, 2, 4, ... of its ranks.
# Usage: jobs/submit --ranks N weak FOLDER GENERATOR [flags of sweep.py]
# shellcheck source=common.sh
source "${HSP_JOBS:-$SLURM_SUBMIT_DIR/jobs}/common.sh"

(($# > 1)) || refuse "weak needs FOLDER GENERATOR"
load_modules
exec "$python" "$HSP_JOBS/sweep.py" "$1" --local "--weak=$2" --ranks "$(doubling_ranks)" "${@:3}"
