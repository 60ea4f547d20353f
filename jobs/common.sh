# shellcheck shell=bash
# What the job scripts share: the site's settings, and the shape of a job.

set -euo pipefail
HSP_JOBS=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
export HSP_JOBS

refuse() {
    printf 'jobs: %s\n' "$*" >&2
    exit 2
}

require_count() {
    [[ $2 =~ ^[1-9][0-9]{0,6}$ ]] || refuse "$1 cannot be '$2'; it takes a whole number from 1"
}

# A Windows editor's byte order mark and line ends would become part of the values.
plain_text() {
    LC_ALL=C sed '1s/^\xEF\xBB\xBF//; s/\r$//' "$1"
}

# shellcheck source=site.sh
source <(plain_text "$HSP_JOBS/site.sh")
if [[ -n ${HSP_SITE:-} ]]; then
    [[ -f $HSP_SITE ]] || refuse "HSP_SITE names '$HSP_SITE', which is not a file"
    HSP_SITE=$(realpath -- "$HSP_SITE")
    # shellcheck source=/dev/null
    source <(plain_text "$HSP_SITE")
fi
require_count gpus_per_node "$gpus_per_node"
require_count cpus_per_rank "$cpus_per_rank"
[[ $launcher == srun || $launcher == mpirun ]] ||
    refuse "launcher cannot be '$launcher'; it is srun or mpirun"

load_modules() {
    if [[ -n ${modules[*]} ]]; then
        command -v module >/dev/null || refuse "the site names modules, but 'module' is not defined"
        set +u
        # shellcheck disable=SC2048,SC2086 # modules="a b" means the same as modules=(a b)
        module load ${modules[*]}
        set -u
    fi
}

# shape_job RANKS ROOM: sets nodes, ranks_per_node and shape, the flags that spread RANKS over as
# few nodes as hold them, where a node has room for ROOM.
shape_job() {
    nodes=$((($1 + $2 - 1) / $2))
    ranks_per_node=$((($1 + nodes - 1) / nodes))
    # shellcheck disable=SC2034
    shape=("--nodes=$nodes" "--ntasks=$1" "--cpus-per-task=$cpus_per_rank")
    if ((nodes * ranks_per_node == $1)); then
        shape+=("--ntasks-per-node=$ranks_per_node")
    else
        shape+=("--distribution=plane=$ranks_per_node")
    fi
}

# room_in_job RANKS: how many ranks of such a step a node of this job has room for. With 4 GPUs per
# node, a job of 6 ranks has only 3 on each of two nodes, so its step of 4 ranks needs both. A job
# that names fewer tasks than the step has is taken to hold whole nodes.
room_in_job() {
    local room=$gpus_per_node
    if [[ -n ${SLURM_NTASKS:-} && -n ${SLURM_JOB_NUM_NODES:-} ]] && (($1 <= SLURM_NTASKS)); then
        room=$(((SLURM_NTASKS + SLURM_JOB_NUM_NODES - 1) / SLURM_JOB_NUM_NODES))
    fi
    echo $((room < gpus_per_node ? room : gpus_per_node))
}

# The ranks of the job that this runs in.
job_ranks() {
    echo "${SLURM_NTASKS:?the job needs --ntasks, which jobs/submit sets}"
}

# 1,2,4,... up to and including those.
doubling_ranks() {
    local ranks all
    all=$(job_ranks)
    for ((ranks = 1; ranks < all; ranks *= 2)); do
        printf '%d,' "$ranks"
    done
    echo "$all"
}
