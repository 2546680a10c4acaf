#!/usr/bin/env bash
# The tutorial works from its first step to its last.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_lua() {
  has "$1" '^-- added to blur.lua$'
  sed -i -e "\$e cat '$1'" blur.lua
}

run_page
has printed 'y.outer .* parallel'
