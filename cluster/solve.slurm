#!/bin/bash
# Solves one system over the ranks of a job. Run ./heddle build on the login node, and then, from the checkout:
#   sbatch [--nodes N ...] cluster/solve.slurm MATRIX [MORE OPTIONS OF heddle run]
# For GPUs, run ./heddle build --gpu h100 too, export HEDDLE_WORKER_DIR=$PWD/build/h100/libexec/heddle, and add
# --gpus-per-task 1 before the script and --backend cuda after the matrix.
#SBATCH --job-name heddle
#SBATCH --nodes 2
#SBATCH --ntasks-per-node 2
#SBATCH --cpus-per-task 8
#SBATCH --time 00:10:00
set -euo pipefail

# Since Slurm 22.05, srun does not take this from the job. Each rank starts a thread for each CPU that it is bound to.
export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK

# The built program, or an installed one. Through ./heddle, the ranks would queue for the build folder's lock.
program=${HEDDLE:-${HEDDLE_BUILD_DIR:-$SLURM_SUBMIT_DIR/build}/host/bin/heddle}

# The site may have a default for --mpi; srun --mpi=list shows what it offers.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpu-bind=cores "$program" run cg "$@" --save "heddle-$SLURM_JOB_ID.json"
