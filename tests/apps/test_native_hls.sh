#!/usr/bin/env bash
# Existing HLS C++, validated by C simulation.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/native/* .
command -v g++ >/dev/null || skip "there is no g++"
export WHET_CC=gcc XILINX_HLS=

cat >k.lua <<'END'
local whet = require "whet"
local k, n, a, x, y = require "declare"{formula = true}
k:native("hls", {
  file = "scale.cpp",
  entry = "top",
  knobs = {LANES = {4, 8}, EXTRA = {0, 1}},
  where = {function(LANES, EXTRA) return LANES == 4 or EXTRA == 0 end},
  args = function(LANES) return {y, x, n // LANES, {a, whet.f32}, {scratch_bytes = 8}} end,
})
return k
END
design=(k.lua --target fpga:u280)

expect 0 whet tune "${design[@]}" --json
holds '[.variants[].status] == ["ok", "wrong", "crashed"]'
holds '.variants[2].message | test("words is read while empty")'
holds '.best | .validated and .seconds == null'
expect 0 whet show "${design[@]}" --stage link
has out '^sp=top_1.results:HBM\[0\]$'
has out '^sp=top_1.sources:HBM\[1\]$'
expect 2 whet show "${design[@]}" --stage model

if [[ ${WHET_TEST_FULL:-} == 1 ]]; then
  expect 0 whet export "${design[@]}" --out project
  expect 0 make -C project csim
  has out 'passed'
fi

# Vitis's own headers come before whet's stand-ins, and are part of the key.
mkdir -p vitis/include
echo '#error the real one' >vitis/include/hls_stream.h
XILINX_HLS=$PWD/vitis expect 1 whet tune "${design[@]}" --budget 1
has out 'the real one'
