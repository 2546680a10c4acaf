#!/bin/bash
# Schedules that once gave wrong code, reduced from what the property tests found.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

for kernel in "$TEST_SOURCE_DIR"/tests/property/regressions/*.lua; do
  target=cpu
  if grep -q 'k:schedule("gpu"' "$kernel"; then
    target=opencl
    whet targets | grep 'opencl:0' >/dev/null || continue
  fi
  expect 0 whet check "$kernel" --target $target --budget 1 --json
  holds '.variants[0].status == "ok"'
done

# A device that runs a group's items one by one would hide this race.
if whet targets | grep 'opencl:0' >/dev/null; then
  expect 0 whet show "$TEST_SOURCE_DIR/tests/property/regressions/items_of_varying_number.lua" \
    --target opencl
  has out atomic
fi
