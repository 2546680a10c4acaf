#!/usr/bin/env bash
# A kernel with no schedule tunes, and its schedule is printed.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"
slow_page
stand_in whet small_whet.sh

run_page
has printed 's:(split|vectorize|parallel)\('
