#!/usr/bin/env bash
# The commands succeed, and `tune` prints every member that the page shows.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_json() {
  EXAMPLE_BUDGET=1 expect 0 whet tune magic_per --json
  holds "$(<"$1") as \$shown | ([\$shown | paths] - [paths]) == []"
}

slow_page
stand_in whet small_whet.sh
EXAMPLE_BUDGET=2 run_page
has gcc.csv 'kernel,'
