#!/usr/bin/env bash
# The examples of docs/cluster.md print what the page says, and a build without MPI says so.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

on_ranks=$TEST_SOURCE_DIR/tests/support/on_ranks.sh
[[ -e $TEST_BUILD_DIR/whet-mpi.so ]] || skip "MPI is not installed"
for program in mpirun mpicc python3; do
  command -v $program >/dev/null || skip "$program is not installed"
done
export WHET_DEVICES=cpu

# The page's commands, on the library just built.
flags=(-Wall -Wextra -Werror -I "$TEST_SOURCE_DIR/runtime")
if grep -q '^WHET_SANITIZE:BOOL=ON' "$TEST_BUILD_DIR/CMakeCache.txt"; then
  flags+=("-fsanitize=address,undefined")
fi
library=$TEST_BUILD_DIR
pkg-config() { :; }
cc() { command cc "$@" "${flags[@]}" -L "$library" -lwhet "-Wl,-rpath,$library"; }
mpicc() { command mpicc "$@" "${flags[@]}" -L "$library" -lwhet "-Wl,-rpath,$library"; }
mpirun() { "$on_ranks" "${@:2}"; }

# shellcheck source=/dev/null
run_block() { (source "$1"); }

extract_examples cluster
compared=0
for block in cluster/*; do
  case $block in
  *.lua | *.c | *.python) cp "$block" "$(head -n 1 "$block" | grep -Eo '[a-z_]+\.(lua|c|py)')" ;;
  *.text)
    expect 0 run_block "$commands"
    diff "$block" out || fail "the commands before $block print something else"
    ((++compared))
    ;;
  *.sh) commands=$block ;;
  esac
done
((compared >= 3)) || fail "the page has only $compared examples"

WHET_TRACE=run.json expect 0 mpirun -n 2 ./smooth
for rank in 0 1; do
  cp run.$rank.json out
  holds 'any(.name == "send") and any(.name == "receive") and any(.name == "smooth")'
done

# Neither the library nor the program needs MPI to start.
expect 0 ldd smooth "$TEST_BUILD_DIR/whet"
lacks out libmpi

# Started as one of several, it never runs as if it were alone.
mkdir bare
cp -P "$TEST_BUILD_DIR"/libwhet.so* bare
library=$PWD/bare
cc smooth.c -o bare/smooth
SLURM_STEP_NUM_TASKS=3 expect 1 bare/smooth
has err 'one of 3 ranks, but whet was built without MPI.*libopenmpi-dev'
SLURM_NTASKS=3 expect 0 bare/smooth
has out 'after 16 steps'
