#!/usr/bin/env bash
# An index array that points outside its target is refused by name, before any variant runs.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

# put FILE ELEMENT BYTES: overwrites an i32 after the 128 bytes of a header.
put() {
  printf '%b' "$3" | dd of="$1" bs=4 seek=$((32 + $2)) conv=notrunc status=none
}

cp -r "$TEST_SOURCE_DIR/kernels/golden/sem_acoustic" mesh
put mesh/ibool.npy 1499 '\xff\xff\xff\xff'
put mesh/ibool.npy 386 '\x1d\x04\x00\x00'
expect 2 whet check sem_acoustic --data mesh
has err "'ibool' points outside 'potential' in 2 of its 1500 elements"
has err 'ibool\[3\]\[0\]\[2\]\[1\] is 1053, where subscript 1 needs 0 to 1052'
expect 2 whet run sem_acoustic --data mesh --target fpga:u280 --out results
has err "'ibool' points outside"
[[ ! -e results ]] || fail "a refused run wrote results"

# kernel FROM FIRST BODY: x counts from FROM, and `at` holds the numbers from FIRST.
kernel() {
  cat >pick.lua <<END
local whet = require "whet"
local k = whet.kernel "pick"
local at, x = k:input("at", whet.i32, {4}), k:input("x", whet.f32, {4, from = $1})
local y = k:inout("y", whet.f32, {4})
k:algorithm(function() for i in whet.loop("i", 0, 4) do $3 end end)
k:data(function(data) for i = 0, 3 do data.at[i] = i + $2 end end)
return k
END
}

kernel 0 1 'y[i] = x[at[i]]'
expect 2 whet check pick.lua
has err 'pick.lua:5: .* at\[3\] is 4, where subscript 1 needs 0 to 3; .* one too high'
kernel 1 0 'y[i] = x[at[i]]'
expect 2 whet check pick.lua
has err 'at\[0\] is 0, where subscript 1 needs 1 to 4; .* one too low'
kernel 1 1 'y[i] = x[at[i]]'
expect 0 whet check pick.lua --budget 1

for body in 'local twice = whet.var(whet.i32, 2 * at[i]) y[twice.v] = 0' \
  'for j in whet.loop("j", 0, at[i] + 2) do y[j] = 0 end'; do
  kernel 0 0 "$body"
  expect 2 whet check pick.lua
  has err "'at' points outside 'y': subscript 1, which comes from it, is out of range"
done
