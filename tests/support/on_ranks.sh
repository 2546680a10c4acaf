#!/usr/bin/env bash
# on_ranks.sh COUNT COMMAND...: mpirun as tests need it: on this machine alone, over shared memory,
# with any number of ranks, and as any user. It exits with 77 where there is no MPI.
set -euo pipefail
if ! command -v mpirun >/dev/null || [[ ! -e $TEST_BUILD_DIR/whet-mpi.so ]]; then
  echo "skipped: MPI is not installed"
  exit 77
fi
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_plm=isolated OMPI_MCA_ras=^slurm OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_odls_base_sigkill_timeout=0
# Each rank would otherwise look for GPUs, which loads their drivers.
export HWLOC_COMPONENTS=-opencl,-gl,-cuda,-nvml,-levelzero
# Open MPI leaks in plugins that are gone, and so have no name to suppress, once it is finalised.
# launch.c looks for leaks before that.
export LSAN_OPTIONS=${LSAN_OPTIONS:-}:leak_check_at_exit=0
exec mpirun --timeout 300 --oversubscribe --bind-to none -n "$@"
