#!/usr/bin/env bash
# The harmonic oscillator's ground state comes out at 1.5 hartree, with scheduled and plain kernels.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
command -v gfortran >/dev/null || skip "there is no gfortran"
export WHET_CC=gcc OMP_WAIT_POLICY=passive

# solves LANGUAGE BUDGET
solves() {
  expect 0 cmake -S "$TEST_SOURCE_DIR/apps/bigdft" -B "$1" -G Ninja -DPOINTS=32 -DWHET_LANG="$1" \
    -DWHET_BUDGET="$2" -DWHET_EXECUTABLE="$TEST_BUILD_DIR/whet" -DCMAKE_Fortran_FLAGS=-std=f2008
  expect 0 cmake --build "$1"
  expect 0 "$1/bigdft"
  for kernels in tuned plain; do
    has out "^$kernels .* 1\.500000[0-9]+ +0\.7(49999|50000)[0-9] .* GFLOP/s"
  done
}

solves c 0
expect 1 c/bigdft --points 12
has out 'too coarse'
for wrong in 0 many 32,5 99999999999999999999 ''; do
  expect 2 c/bigdft --points="$wrong"
  has err usage
done

if [[ ${WHET_TEST_FULL:-} ]]; then
  solves fortran 4
fi
