#!/bin/bash
# Schedules that once gave wrong code, reduced from what the property tests found.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

for kernel in "$TEST_SOURCE_DIR"/tests/property/regressions/*.lua; do
  target=cpu
  if grep -q 'k:schedule("gpu"' "$kernel"; then
    target=opencl
    whet targets | grep 'opencl:0' >/dev/null || continue
  elif grep -q 'k:schedule("fpga"' "$kernel"; then
    target=fpga:u280
  fi
  expect 0 whet check "$kernel" --target $target --budget 1 --json
  holds '.variants[0].status == "ok"'
done

expect 0 whet show "$TEST_SOURCE_DIR/tests/property/regressions/peeled_from_threads.lua"
has "$scratch/out" ' = row_all;'

# A device that runs its items one by one would hide these races.
if whet targets | grep 'opencl:0' >/dev/null; then
  cd "$TEST_SOURCE_DIR/tests/property/regressions"
  expect 0 whet show items_of_varying_number.lua --target opencl
  has "$scratch/out" atomic
  expect 0 whet show method_named_on_two_axes.lua --target opencl
  has "$scratch/out" atomic
  expect 0 whet show copy_inside_a_repeat.lua --target opencl --stage barriers
  has "$scratch/out" 'for x_tile.copy2 in 0 .. 8'
  expect 0 whet show tile_wider_than_its_share.lua --target opencl --stage barriers
  grep -B1 '= a\[' "$scratch/out" >"$scratch/copy_in"
  has "$scratch/copy_in" 'guard a_local.copy1 < 2'
fi
