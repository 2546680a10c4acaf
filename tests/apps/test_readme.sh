#!/usr/bin/env bash
# The README's kernel tunes as it stands.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

awk '/^```$/ { inside = 0 } inside; /^```lua$/ { inside = 1 }' "$TEST_SOURCE_DIR/README.md" >axpy.lua
expect 0 whet tune axpy.lua --budget 2 --json
holds '.kernel == "axpy" and all(.variants[]; .status == "ok")'
