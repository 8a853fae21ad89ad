#!/bin/bash
# Solves one system on each rank's share of a job. Build on the login node first, with the same settings, and then:
#   sbatch [--nodes N ...] cluster/solve.slurm MATRIX [MORE OPTIONS OF heddle run]
# For GPUs, add --gpus-per-task 1 before the script and --backend cuda after the matrix.
#SBATCH --job-name heddle
#SBATCH --nodes 2
#SBATCH --ntasks-per-node 2
#SBATCH --cpus-per-task 8
#SBATCH --time 00:10:00
set -euo pipefail

# Since Slurm 22.05, srun does not take this from the job. Each rank starts a thread for each CPU that it is bound to.
export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
export HEDDLE_NO_INSTALL=1

# The site may have a default for --mpi; srun --mpi=list shows what it offers.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpu-bind=cores "$SLURM_SUBMIT_DIR/heddle" run cg "$@" --save "heddle-$SLURM_JOB_ID.json"
