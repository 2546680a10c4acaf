#!/usr/bin/env bash
# Each example is a whole kernel, whose first variant is valid.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_lua() {
  check_kernel "$1"
}

run_page
