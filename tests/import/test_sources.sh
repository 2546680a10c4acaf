#!/usr/bin/env bash
# Our own sources import, read as their authors wrote them, and match their originals.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/import/sources/* .

# matches FILE ENTRY [OPTION...]: writes ENTRY.lua.
matches() {
  expect 0 whet import "$1" --entry "$2" --out "$2.lua" "${@:3}"
  has out "^$2 is in $2.lua, and matches the original"
}

# An OpenCL build takes seconds, so only the full tests run most of those originals.
imports() {
  if [[ ${WHET_TEST_FULL:-0} == 1 ]]; then
    matches "$@"
  else
    expect 0 whet import "$1" --entry "$2" --out "$2.lua" --unchecked "${@:3}"
    has out 'has NOT been checked'
  fi
}

matches nests.inc rank_update
matches nests.inc distance
has distance.lua 'output\("result", whet.f64, \{\}\)'
matches nests.inc heat
has heat.lua 'from\[z - 1\]\[y\]\[x\]'
matches nests.inc relax --scalar rounds=3
imports nests.inc filter
has err "'taps' is taken for a position"
imports nests.inc filter --size taps=8
has filter.lua 'output\("filtered", whet.f32, \{count - taps \+ 1\}\)'
expect 0 whet import nests.inc --entry scaled_block --out block.lua --json
holds '.kernel == "scaled_block" and .checked and .notes == ["the shapes assume columns <= stride"]'

matches corners.inc corners --size n=8000 --scalar seed=4000000007 --shape in=n --shape out=n,12
has err "'lookup' becomes an argument, and loses the value"
has corners.lua 'loop\("term", 0, 3\)'
expect 0 whet import corners.inc --entry planes --out planes.lua --unchecked
has planes.lua 'grid\[z\]\[i\]'
expect 0 whet import corners.inc --entry diagonal --out diagonal.lua --unchecked
has diagonal.lua 'whet.f32, \{order, order\}'

expect 0 whet targets --json
jq -e 'any(.target == "opencl:0")' out >/dev/null || skip "there is no OpenCL device"

imports plain.cl product
has product.lua 'output\("result", whet.f32, \{rows, columns\}\)'
has product.lua 'total.v \+ left\[row\]\[step\] \* right\[step\]\[column\]'
lacks product.lua 'when'
imports plain.cl smooth
has smooth.lua 'input\("image", whet.f32, \{height, width\}\)'
imports plain.cl eliminate
has eliminate.lua 'loop\("row", pivot \+ 1, order\)'
matches plain.cl vectors
imports plain.cl escape
has escape.lua 'repeat_while'
imports plain.cl sparse
has err "the extent of 'x' does not follow"
has sparse.lua 'input\("starts", whet.i32, \{rows \+ 1\}\)'

imports plain.cl corners
has corners.lua 'size\("count"'
has err 'groups are taken to have 16'

imports groups.cl tiled -D TILE=4 --local 4,4
has tiled.lua 'whet.array\("sum", whet.f32, \{4, 4\}\)'
imports groups.cl centre -D TILE=4 --local 16
has centre.lua 'whet.array\("shares", whet.f32, \{16\}\)'
imports groups.cl diffuse -D TILE=4 --local 16 --scalar steps=3
has diffuse.lua 'whet.array\("is_fresh", whet.u8, \{16\}\)'
imports groups.cl wavefront -D TILE=4 --local 4
has wavefront.lua 'block\[i - 1\]\[item\], block\[i\]\[item - 1\]'
imports groups.cl histogram -D TILE=4
has histogram.lua 'inout\("counts", whet.u32, \{32\}\)'

# Oclgrind's own launcher preloads it in the place of the OpenCL loader.
if command -v oclgrind >/dev/null && ! grep -q libasan "$TEST_BUILD_DIR/whet"; then
  echo 'kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }' >preloaded.cl
  expect 0 oclgrind whet import preloaded.cl --out preloaded.lua
  has out 'matches the original on Oclgrind'
fi
