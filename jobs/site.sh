# shellcheck shell=bash disable=SC2034
# This site's settings. Edit this file, or name a copy in HSP_SITE. A line left out keeps the value
# that it has here.

account=""
partition=""
time_limit="00:30:00"
gpus_per_node=4 # a node runs one rank per GPU, and as many with device="cpu"
cpus_per_rank=4
modules=()      # as in (gcc cuda openmpi nccl)
sbatch_flags=() # as in (--exclusive --mem=0 --constraint=h100)

device="cuda"   # so that a job without its GPUs fails, and does not crawl on the CPU
launcher="srun" # or "mpirun". Outside a job it is always mpirun.
srun_flags=(--mpi=pmix)
mpirun_flags=(--bind-to none)
# The tree fence of Slurm 22.05 does not wait for other nodes, so Open MPI can crash in MPI_Init.
export SLURM_PMIX_FENCE=${SLURM_PMIX_FENCE:-ring}

halosparse=""    # the command, unless it is in this clone's build/, this installation or PATH
python="python3" # 3.10 or later, with Matplotlib, for the plots that jobs draw
