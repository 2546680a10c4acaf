#!/usr/bin/env bash
# Counters and objectives. RAPL's files are made here, and each variant adds its own cost to them.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/native/* .
export WHET_CC=gcc WHET_POWERCAP=$PWD/powercap

cat >k.lua <<'END'
local k = require "declare"{formula = true}
k:native("c", {file = "costly.c", knobs = {HASTE = {1, 0}, PAGES = {0, 30}}})
return k
END
tune=(whet tune k.lua --knob PAGES=0)

expect 2 "${tune[@]}" --objective energy
has err 'objective: energy is missing: .*powercap has no RAPL counter'
expect 0 "${tune[@]}" --counters energy,PAPI_NO_SUCH --json
has err 'PAPI_NO_SUCH is missing'
holds '.objective == "time" and (.missing | keys) == ["PAPI_NO_SUCH", "energy"]'
holds '.best.knobs.HASTE == 1 and all(.variants[]; .counters == {energy: null, PAPI_NO_SUCH: null})'
seconds=$(jq .best.seconds out)
expect 0 whet best k.lua
has out 'energy: missing$'
expect 2 "${tune[@]}" --counters 'a"b'
expect 2 "${tune[@]}" --objective energy,PAPI_TOT_INS
expect 2 "${tune[@]}" --counters "$(echo {a..m})"

# zone FOLDER NAME START. The cores are part of the package, whose counter is about to wrap.
zone() {
  mkdir -p "powercap/$1"
  echo "$2" >"powercap/$1/name"
  printf '%020d\n' "$3" >"powercap/$1/energy_uj"
  echo 1000000000 >"powercap/$1/max_energy_range_uj"
}
zone intel-rapl:0 package-0 999980000
zone intel-rapl:0:1 dram 1
mkdir powercap/intel-rapl:0:0
echo core >powercap/intel-rapl:0:0/name

# The slower variant draws less. Counting leaves the times, and the winner by them, as they were.
expect 1 whet best k.lua --objective energy
expect 0 "${tune[@]}" --objective energy --json
holds '.objective == "energy" and .missing == null and .best.knobs.HASTE == 0 and .ties == 0'
holds '[.variants[].counters.energy] == [0.00301, 0.00101]'
expect 0 whet best k.lua --json
holds ".best | .knobs.HASTE == 1 and .seconds == $seconds"
WHET_POWERCAP=absent expect 0 whet best k.lua --objective Energy
has out 'energy: 1.01 mJ for one call, the objective'
expect 0 "${tune[@]}" --objective energy --json
holds 'all(.variants[]; .cached)'
expect 0 whet show k.lua --objective energy
has out '^#define HASTE 0'
expect 0 whet results --out k.T4.json
expect 0 whet replay k.T4.json --objective energy --json
holds '.best | .knobs.HASTE == 0 and .value == 0.00101'
expect 2 whet replay k.T4.json --objective PAPI_NO_SUCH
has err "no measurement 'PAPI_NO_SUCH'"
expect 0 whet targets --json
holds '.[0].counters.energy == "readable"'

cp -r powercap stuck
WHET_POWERCAP=$PWD/stuck expect 2 "${tune[@]}" --size n=7 --objective energy
has err 'showed nothing'

# Events that do not fit together are counted in turn, into the same rows.
gcc -shared -fPIC papi_stand_in.c -o libpapi.so || skip "there is no papi.h"
papi=(env "LD_LIBRARY_PATH=$PWD" "${tune[@]}" --knob HASTE=1 --json)
expect 0 "${papi[@]}" --counters PAPI_TOT_INS,PAPI_TOT_CYC
has err 'PAPI_TOT_CYC is missing: .*conflict.*another run'
holds '.best.counters | .PAPI_TOT_INS == 10 and .PAPI_TOT_CYC == null'
expect 0 "${papi[@]}" --counters PAPI_TOT_CYC
holds '.best.counters | .PAPI_TOT_INS == 10 and .PAPI_TOT_CYC == 10'

# An in-place kernel's calls are counted between copies of its data.
cat >twice.lua <<'END'
local whet = require "whet"
local k = whet.kernel "twice"
k:inout("y", whet.f32, {9})
k:native("c", {file = "costly.c", source = "void twice(float *y) { scale(9, 2, y, y); }"})
return k
END
expect 0 whet tune twice.lua --counters energy --json
holds '.best.counters.energy == 0.00301'

faults=perf::PAGE-FAULTS
expect 0 whet tune k.lua --knob HASTE=1 --counters $faults --json
jq -e .missing out >/dev/null && skip "Linux counts no page faults here"
# Each thread has only a share of the 30. A sanitiser adds faults of its own.
holds "[.variants[].counters[\"$faults\"]] | .[0] < 10 and .[1] >= 30"
holds '.variants[0].counters.energy == 0.00301'
expect 0 whet tune k.lua --knob HASTE=1 --objective $faults --threads 3 --json
holds ".best.knobs.PAGES == 0 and .variants[1].counters[\"$faults\"] >= 30"
