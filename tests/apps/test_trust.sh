#!/usr/bin/env bash
# Every way in which existing source can misbehave gets its status, and the run goes on.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/native/* .
export WHET_CC=gcc

cat >expected <<'END'
crashes crashed SIGSEGV
aborts crashed SIGABRT
exits crashed exited with status 0
overflows_the_stack crashed SIGSEGV
writes_before wrong before the start of 'y'
writes_past wrong past the end of 'y'
changes_an_input wrong changes an input, at x\[3\]
stops_short wrong y\[99\] was not written
does_nothing wrong 100 of 100 elements
gives_nan wrong y\[5\] is NaN
works_once wrong on a later call
chatters ok
none ok
hangs timeout
floods timeout
END
cat >k.lua <<END
local k = require "declare"{formula = true}
k:native("c", {file = "faults.c", knobs = {FAULT = {$(sed 's/ .*/",/; s/^/"/' expected)}}})
return k
END
expect 0 whet tune k.lua --strategy exhaustive --json
holds '.best.knobs.FAULT == "none"'
holds '.variants | map(select(.status == "ok")) | all(.seconds_low <= .seconds and .seconds <= .seconds_high)'
jq -r '.variants[] | "\(.knobs.FAULT) \(.status) \(.message)"' out >seen
while read -r fault status message; do
  has seen "^$fault $status .*$message"
done <expected

# A compiler that waits for a header without end, in the first variant tried.
mkfifo never.h
cat >stuck.lua <<'END'
local k = require "declare"{formula = true}
k:native("c", {file = "faults.c", knobs = {flags = {"-Wp,-include,never.h", "-O2"}}})
return k
END
expect 0 whet tune stuck.lua --strategy exhaustive --timeout 3 --json
holds '[.variants[].status] == ["timeout", "ok"]'

# However small the values or the change, doing nothing fails; and each call gets the same data.
cat >nudge.lua <<'END'
local whet = require "whet"
local k = whet.kernel "nudge"
local n = k:size("n", 50)
local y = k:inout("y", whet.f32, {n})
k:data(function(data)
  for i = 0, 49 do data.y[i] = 1e-20 * (i + 1) end
end)
k:algorithm(function()
  for i in whet.loop("i", 0, n) do y[i] = y[i] * 1.00001 end
end)
k:native("c", {knobs = {FACTOR = {"1", "1.00001f", "1.0001f"}}, source = [[
#include <stdlib.h>
void nudge(long n, float *y)
{
    if (y[0] != 1e-20f)
        abort();
    while (n--)
        y[n] *= FACTOR;
}]]})
return k
END
expect 0 whet tune nudge.lua --strategy exhaustive --json
holds '[.variants[].status] == ["wrong", "ok", "wrong"] and .best.seconds > 0'
expect 1 whet tune nudge.lua --knob FACTOR=1,1.0001f
has out 'smallest error seen was (1e-05|[19]\.[0-9]+e-0[56]), and the tolerance is [0-9.]+e-06'

# A result does not outlive a table or a view of the algorithm, though the source is the same.
weigh() {
  cat >weigh.lua <<END
local whet = require "whet"
local k = whet.kernel "weigh"
local x, y = k:input("x", whet.f32, {6}), k:output("y", whet.f32, {2})
k:algorithm(function()
  local weights, rows = whet.constant("weights", whet.f32, {$1}), whet.view(x, {$2})
  for i in whet.loop("i", 0, 2) do y[i] = weights[i] * rows[i][0] end
end)
k:native("c", {source = "void weigh(float *x, float *y) { y[0] = x[0], y[1] = 2 * x[3]; }"})
return k
END
}
weigh 1,2 2,3
expect 0 whet tune weigh.lua --budget 1
for change in "1,3 2,3" "1,2 3,2"; do
  weigh "${change% *}" "${change#* }"
  expect 1 whet best weigh.lua
done

# A build that failed for want of a library is tried again.
sed 's/{source/{flags = {"-llate"}, source/; s/{3,2}/{2,3}/' weigh.lua >late.lua
expect 1 whet tune late.lua --json
holds '[.variants[].status] == ["build_failed"]'
ar rc liblate.a
LIBRARY_PATH=$PWD expect 0 whet tune late.lua --budget 1

sqlite3 "$WHET_DB" 'PRAGMA user_version = 999'
cp "$WHET_DB" before.db
for command in tune best results; do
  expect 2 whet $command k.lua
  has err 'newer whet'
done
cmp "$WHET_DB" before.db
rm "$WHET_DB"

[[ ${WHET_TEST_FULL:-} == 1 ]] || exit 0

cat >device.lua <<'END'
local k, n = require "declare"{formula = true}
k:native("opencl", {knobs = {FAULT = {1, 2, 3, 4, 5, 6, 0, 7}}, grid = {global = n}, source = [[
kernel void scale(long n, double a, global float *x, volatile global float *y)
{
    long i = get_global_id(0);
    if (FAULT != 1 || i < n - 1)
        y[i] = FAULT == 2 && i == 5 ? NAN : a * x[i];
    if (i == 0 && FAULT == 3)
        y[-1] = 0;
    if (i == 0 && FAULT == 4)
        y[n] = 0;
    if (i == 3 && FAULT == 5)
        x[i] = 0;
    if (FAULT == 6)
        y[1L << 44] = 0;
    while (FAULT == 7 && y[i] != 9)
        ;
}]]})
return k
END
expect 0 whet tune device.lua --target opencl --strategy exhaustive --json
holds '[.variants[].status] == ["wrong", "wrong", "wrong", "wrong", "wrong", "crashed", "ok", "timeout"]'
