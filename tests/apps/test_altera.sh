#!/usr/bin/env bash
# Altera's designs: validated on the processor's OpenCL device, which also plays the card.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/kernels/blend.lua .
vendor=$TEST_SOURCE_DIR/tests/apps/vendor
design=(blend.lua --target fpga:ia420f --knob units=1)

expect 0 whet targets --json
jq -e 'any(.target == "opencl:0" and (.driver | test("Portable")))' out >/dev/null ||
  skip "the first OpenCL device is not PoCL's"
export STAND_IN=$PWD/vendor POCL_CACHE_DIR=$PWD/pocl
mkdir -p vendor/bin
ln -s "$vendor/aoc.sh" vendor/bin/aoc
PATH=$STAND_IN/bin:$PATH

expect 0 whet tune "${design[@]}" --basis report --json
holds '.variants[0] | .basis == "model" and .seconds > 0 and .validation == "OpenCL on the processor"'
holds '.best | .basis == "report" and .seconds == null and .resources.dsp == 451'
[[ ${WHET_TEST_FULL:-} == 1 ]] || exit 0

cc "$vendor/binary.c" -lOpenCL -o vendor/binary
expect 2 whet tune "${design[@]}" --basis measured
has err 'OpenCL finds no such card'
WHET_CARD=0 expect 0 whet tune "${design[@]}" --basis measured --json
holds '.best | .basis == "measured" and .validated and .clock_mhz == 351 and .seconds > 0'
[[ $(wc -l <vendor/calls) == 2 ]] || fail "aoc ran more than twice"

expect 0 whet export "${design[@]}" --out project
expect 0 make -C project 'CFLAGS=-std=c11 -Wall -Wextra -Werror' csim report hw
has out '^blend: passed$'
