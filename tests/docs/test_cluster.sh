#!/usr/bin/env bash
# The programs print what the page says, and a build without MPI says so.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_sh() {
  is_full || ! grep -q 'whet sweep' "$1" || return 0
  run_commands "$1"
}

[[ -e $TEST_BUILD_DIR/whet-mpi.so ]] || skip "MPI is not installed"
requires mpirun mpicc python3
install_whet
stand_in mpirun local_mpirun.sh
stand_in whet small_whet.sh
extract_blocks "$TEST_SOURCE_DIR/docs/runtime.md" library
save "$(grep -lx -- '-- smooth.lua' library/*)"

run_page

WHET_TRACE=run.json expect 0 mpirun -n 2 ./smooth
for rank in 0 1; do
  cp run.$rank.json out
  holds 'any(.name == "send") and any(.name == "receive") and any(.name == "smooth")'
done

# Neither the library nor the program needs MPI to start.
expect 0 ldd smooth "$TEST_BUILD_DIR/whet"
lacks out libmpi

# Started as one of several, it never runs as if it were alone.
find "$HOME" -name whet-mpi.so -delete
SLURM_STEP_NUM_TASKS=3 expect 1 ./smooth
has err 'one of 3 ranks, but whet was built without MPI.*libopenmpi-dev'
SLURM_NTASKS=3 expect 0 ./smooth
has out 'after 16 steps'
