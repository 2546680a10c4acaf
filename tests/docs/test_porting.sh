#!/usr/bin/env bash
# Each build of the program gives the original's result.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"
requires gfortran
export WHET=$TEST_SOURCE_DIR WHET_CC=gcc CMAKE_PROGRAM_PATH=$TEST_BUILD_DIR

run_page
[[ $(grep -c '^result:' printed) == 4 && $(grep '^result:' printed | sort -u | wc -l) == 1 ]] ||
  fail "the results differ: $(grep '^result:' printed)"
has fortran/convolve.f90 'x\(-6:n \+ 8, ndat\)'
has build/whet/convolve/convolve.c 'n=64,ndat=500: .*measured'
