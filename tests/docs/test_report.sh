#!/usr/bin/env bash
# The report holds what was tuned.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"
stand_in whet small_whet.sh

run_page
has magic_per.html '"kernel":"magic_per"'
