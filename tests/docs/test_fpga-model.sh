#!/usr/bin/env bash
# The model estimates a design for a shipped board, and for each board file shown.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_lua() {
  expect 0 whet show laplace --target "fpga:$1" --stage model
}

run_page
