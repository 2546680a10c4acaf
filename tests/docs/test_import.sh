#!/usr/bin/env bash
# The source imports as the page shows, and another kernel calls it.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_lua() {
  if grep -q '^-- .*imported from' "$1"; then
    diff "$1" blur.lua || fail "the page shows another kernel file"
  else
    check_kernel "$1"
  fi
}

# An OpenCL build takes seconds.
example_sh() {
  is_full || sed -i '/^whet import/s/$/ --unchecked/; /^whet check/d' "$1"
  run_commands "$1"
}

run_page
