#!/usr/bin/env bash
# A kernel tunes on each device that is here.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"
slow_page
stand_in whet small_whet.sh
run_page
