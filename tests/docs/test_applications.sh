#!/usr/bin/env bash
# Each application starts through the script `run`, and passes its own checks.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"
slow_page
requires gfortran mpirun
link_run
stand_in mpirun local_mpirun.sh

run_page
has printed '^restarting after step 100$'
has printed '^Both are within'
