#!/usr/bin/env bash
# The porting guide works as printed, and each build of its program gives the original's result.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
command -v gfortran >/dev/null || skip "there is no gfortran"
export WHET=$TEST_SOURCE_DIR WHET_CC=gcc OMP_WAIT_POLICY=passive CMAKE_PROGRAM_PATH=$TEST_BUILD_DIR
unset WHET_DB

extract_examples porting
for block in porting/*; do
  if [[ $block == *.sh ]]; then
    expect 0 bash -e "$block"
    cat out >>printed
  else
    heading=$(head -n 1 "$block")
    cp "$block" "${heading##* }"
  fi
done
[[ $(grep -c '^result:' printed) == 4 && $(grep '^result:' printed | sort -u | wc -l) == 1 ]] ||
  fail "the results differ: $(grep '^result:' printed)"
has fortran/convolve.f90 'x\(-6:n \+ 8, ndat\)'
has build/whet/convolve/convolve.c 'n=64,ndat=500: .*measured'
