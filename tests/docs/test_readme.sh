#!/usr/bin/env bash
# The kernel tunes as it stands. install/debian runs the commands on a new system too.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"
page=$TEST_SOURCE_DIR/README.md

example_sh() {
  is_full || return 0
  link_run
  run_commands "$1"
  has tuned/magic_per.c measured
}

example_lua() {
  cp "$1" axpy.lua
  expect 0 whet tune axpy.lua --budget 2 --json
  holds '.kernel == "axpy" and all(.variants[]; .status == "ok")'
}

run_page
