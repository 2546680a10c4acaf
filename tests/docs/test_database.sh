#!/usr/bin/env bash
# The query finds a result, and merged databases have a winner.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"
requires sqlite3
stand_in whet small_whet.sh
expect 0 whet tune magic_per

run_page
has printed '^\{.*"lines".*\|[0-9]'
has printed '^  ok .* measured '
