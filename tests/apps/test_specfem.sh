#!/usr/bin/env bash
# The specfem application passes its physical checks, and fails them with a spoilt kernel.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
export WHET_CC=gcc OMP_WAIT_POLICY=passive

# simulate TARGET BUDGET
simulate() {
  expect 0 cmake -S "$TEST_SOURCE_DIR/apps/specfem" -B "$1" -G Ninja -DELEMENTS=9 \
    -DWHET_EXECUTABLE="$TEST_BUILD_DIR/whet" -DWHET_TARGET="$1" -DWHET_BUDGET="$2" \
    -DCMAKE_C_FLAGS='-Wall -Wextra -Werror'
  expect 0 cmake --build "$1"
  expect 0 "$1/specfem" --out wave.txt
  has out '^energy .*: ok$'
  has out '^P-wave .* for 0\.1071 s.*: ok$'
  has out '^tuned step .* ms'
  has out '^plain step .* ms'
  # Until the first echo, at 0.35 s, the seismogram follows the exact one.
  awk '!/^#/ && $1 < 0.35 { rows++; error += ($2 - $3) ^ 2; size += $3 ^ 2 }
       END { exit !(rows > 100 && error < 0.02 ^ 2 * size) }' wave.txt ||
    fail "the seismogram is not the exact one"
}

simulate cpu 0
expect 2 cpu/specfem --elements 3
has err 'give 9 to 100'
expect 2 cpu/specfem --out missing/wave.txt
has err 'cannot write missing/wave.txt'

# One entry of the derivative matrix, 2% off.
sed -i 's/6\.7565026f/6.9f/g' cpu/whet/tuned/sem_elastic.c
expect 0 cmake --build cpu
expect 1 cpu/specfem
has out '^energy .*FAILED'
has out '^plain kernels .*FAILED'

expect 0 whet targets --json
if jq -e 'any(.target == "opencl:0")' out >/dev/null; then
  simulate opencl 0
else
  echo "skipping opencl: there is no device"
fi

[[ ${WHET_TEST_FULL:-} == 1 ]] || exit 0

simulate cpu 3
expect 0 cpu/specfem --elements 14
