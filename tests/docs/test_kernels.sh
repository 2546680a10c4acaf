#!/usr/bin/env bash
# The commands succeed, and the generator makes a kernel that is not shipped.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_lua() {
  expect 0 whet check "$1" --size n=9,ndat=5
}

slow_page
stand_in whet small_whet.sh
ln -s "$TEST_SOURCE_DIR/kernels" .
run_page
