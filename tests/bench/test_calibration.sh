#!/usr/bin/env bash
# The scoring of the FPGA model, on a table made by hand, and then the model against real reports.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

mkdir own
cat >own/copy.lua <<'END'
local whet = require "whet"
local k = whet.kernel "copy"
local x, y = k:input("x", whet.f32, {1000}), k:output("y", whet.f32, {1000})
k:algorithm(function() for i in whet.loop("i", 0, 1000) do y[i] = x[i] end end)
k:schedule("fpga", {knobs = {ii = {1, 2, 4}}, apply = function(s, knob)
  s:port(x, "ram") s:port(y, "ram") s:pipeline("i", knob.ii)
end})
return k
END
# The first two rows have changed places, so the model's choice takes twice as long as the best.
cat >own/hls_results.csv <<'END'
kernel,tool,clock_ns,ii,valid,cycles,dsp,bram18k,lut,ff
copy,2023.1,10,1,1,2000,0,0,500,300
copy,2023.1,10,2,1,1000,0,0,500,300
copy,2023.1,10,4,1,4000,0,0,500,300
copy,2023.1,10,4,0,,,,,
END
expect 0 whet-bench fpga-calibration --calibration own
has out 'beside 3 reports of Vitis HLS 2023.1'
has out 'error in cycles, median +(49|50)\.[0-9]% +<= 5 MISSED'
has out 'of 3 pairs over 10% apart +66.7% +>= 90 MISSED'
has out 'its choice over the best, worst kernel +100.0% +<= 10 MISSED'

sed -i 's/,2000,/,many,/' own/hls_results.csv
expect 1 whet-bench fpga-calibration --calibration own
has out "hls_results.csv:2: 'many' in the column 'cycles' is not a number"

expect 0 whet-bench fpga-model --rounds 1
has out 'gemm_f32: the model, of [0-9]+ .* a second'

reference=$TEST_SOURCE_DIR/../shared/fpga
[[ -d $reference ]] || skip "the reference data are not in $reference"

expect 0 whet-bench fpga-calibration --calibration "$reference/calibration"
has out 'Vitis HLS 2021.1'
has out 'Vitis HLS 2023.1'
(($(grep -c ' met$' out) == 8)) || fail "a goal of the calibration is missed"

# Another part, clock and release: PolyBench's gemm with no directives, on the U280 at 300 MHz.
cat >gemm.lua <<'END'
local whet = require "whet"
local f32, loop = whet.f32, whet.loop
local k = whet.kernel "gemm"
local alpha, beta = k:scalar("alpha", f32, 1.5), k:scalar("beta", f32, 1.2)
local a, b = k:input("a", f32, {200, 240}), k:input("b", f32, {240, 220})
local c = k:inout("c", f32, {200, 220})
k:algorithm(function()
  for i in loop("i", 0, 200) do
    for j in loop("scaled", 0, 220) do c[i][j] = c[i][j] * beta end
    for p in loop("p", 0, 240) do
      for j in loop("j", 0, 220) do c[i][j] = c[i][j] + alpha * a[i][p] * b[p][j] end
    end
  end
end)
k:schedule("fpga", {apply = function(s) s:port(a, "ram") s:port(b, "ram") s:port(c, "ram") end})
return k
END
expect 0 whet synthesis "$reference/reports/v2023.2_u280_gemm.xml" --json
reported=$(jq -c '{cycles, dsp: .resources.dsp}' out)
expect 0 whet tune gemm.lua --target fpga:u280 --json
holds "$reported as \$real | .best | (.cycles / \$real.cycles - 1 | fabs) < 0.01 and
  (.resources.dsp / \$real.dsp - 1 | fabs) < 0.15"
