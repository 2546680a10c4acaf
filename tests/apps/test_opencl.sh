#!/usr/bin/env bash
# The commands on an OpenCL device.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/kernels/* .

expect 0 whet targets --json
jq -e 'any(.target == "opencl:0")' out >/dev/null || skip "there is no OpenCL device"

expect 0 whet show scale.lua --target opencl
has out '^__kernel '
expect 0 whet tune scale.lua --target opencl --json
holds '.target == "opencl" and (.variants | length) == 2'
holds '.best | .validated and .transfer_seconds > 0'
expect 0 whet results --target opencl:0 --json
holds 'length == 2'
expect 1 whet best scale.lua
expect 0 whet run scale.lua --target opencl:0 --out outputs --json
holds '.tuned and .validated'

expect 0 whet export scale.lua --target opencl --out device --json
holds '.files[:3] == ["device/scale.h", "device/scale.c", "device/scale.cl"]'
expect 0 cc -std=c11 -Wall -Wextra -Werror -I device caller.c device/scale.c -lOpenCL -o caller
expect 0 ./caller

expect 2 whet tune scale.lua --target opencl:99
has err 'opencl:0'
