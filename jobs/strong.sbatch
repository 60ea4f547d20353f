#!/usr/bin/env bash
#SBATCH --job-name=halosparse-strong
#SBATCH --output=strong-%j.log
# Strong scaling inside one allocation: one matrix on 1, 2, 4, ... of its ranks.
# Usage: jobs/submit --ranks N strong FOLDER SOURCE [flags of sweep.py]
# shellcheck source=common.sh
source "${HSP_JOBS:-$SLURM_SUBMIT_DIR/jobs}/common.sh"

(($# > 1)) || refuse "strong needs FOLDER SOURCE"
load_modules
exec "$python" "$HSP_JOBS/sweep.py" "$1" --local "--strong=$2" --ranks "$(doubling_ranks)" "${@:3}"
