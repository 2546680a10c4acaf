#!/usr/bin/env bash
# Tuning goes on, whichever counters this machine has.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"
slow_page
stand_in whet small_whet.sh

run_page
has printed winner
