#!/usr/bin/env bash
# --basis report and measured, against the stand-ins for Vitis and for a card in vendor/.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
[[ -e /usr/include/xrt/xrt.h ]] || skip "there are no XRT headers"
cp "$TEST_SOURCE_DIR"/tests/apps/kernels/blend.lua .
vendor=$TEST_SOURCE_DIR/tests/apps/vendor
design=(blend.lua --target fpga:u280)

if ! command -v v++ >/dev/null; then
  expect 2 whet tune "${design[@]}" --basis report --json
  has err 'v\+\+ is not on the PATH; install'
  holds '.best.basis == "model" and (.message | test("PATH"))'
fi

expect 0 whet export "${design[@]}" --knob units=2 --out project
export STAND_IN=$PWD/vendor XILINX_XRT=$PWD/vendor
mkdir -p vendor/{bin,lib,reports}
cp -r project/test/include vendor
ln -s "$vendor/vitis.sh" vendor/bin/v++
ln -s "$vendor/vitis.sh" vendor/bin/emconfigutil
PATH=$STAND_IN/bin:$PATH
cc -I/usr/include/xrt "$vendor/package.c" -o vendor/package
cc -I/usr/include/xrt -shared -fPIC -Wl,-soname,libxrt_coreutil.so.2 "$vendor/card.c" \
  -o vendor/lib/libxrt_coreutil.so.2
touch vendor/lib/libxrt_{core,hwemu}.so.2

# report UNITS CYCLES PERIOD DSPS
report() {
  cat >"vendor/reports/$1.xml" <<END
<profile><ReportVersion><Version>2023.2</Version></ReportVersion>
<UserAssignments><TargetClockPeriod>3.33</TargetClockPeriod>
<ClockUncertainty>0.90</ClockUncertainty></UserAssignments>
<PerformanceEstimates>
<SummaryOfTimingAnalysis><EstimatedClockPeriod>$3</EstimatedClockPeriod></SummaryOfTimingAnalysis>
<SummaryOfOverallLatency><Average-caseLatency>$2</Average-caseLatency>
<Worst-caseLatency>99999</Worst-caseLatency></SummaryOfOverallLatency>
</PerformanceEstimates>
<AreaEstimates><Resources><DSP>$4</DSP><FF>9</FF><LUT>9</LUT><BRAM_18K>1</BRAM_18K><URAM>0</URAM>
</Resources></AreaEstimates></profile>
END
}

# faults LINE...: sets what goes wrong, and forgets the calls so far.
faults() {
  printf '%s\n' "$@" >vendor/fault
  : >vendor/calls
}

called() {
  [[ $(sort vendor/calls | paste -sd,) == "$1" ]] || fail "the calls were: $(cat vendor/calls)"
}

row() {
  holds ".variants[] | select(.basis == \"$1\" and .knobs.units == $2) | $3"
}

report 1 6000 2.4 20
report 2 3000 2.4 20
report 3 900 3.5 20
report 4 600 2.4 700

# Steps that fail leave the model's winner, and their logs.
faults '-c hw 1 fails' '-c hw 2 damages' '-c hw 3 hangs' '-c hw 4 fails'
expect 0 whet check "${design[@]}"
expect 1 whet sweep "${design[@]}" --basis report --timeout 3 --json
jq '.[0]' out >first && mv first out
holds '.best.basis == "model"'
row report 1 '.status == "build_failed" and .seconds == null and (.message | test("no licence"))'
row report 2 '.status == "build_failed" and (.message | test("csynth.xml"))'
row report 3 '.status == "timeout"'
log=$(jq -r '.variants[] | select(.knobs.units == 1).message // empty | sub("(.|\n)*the log is "; "")' out)
has "$log" '^v\+\+ -c -t hw --platform xilinx_u280.* -k blend '
has "$log" 'no licence'

# An interrupted sweep prints what it has, and leaves no tool running.
faults '-c hw 3 hangs'
rm -f vendor/hanging
whet sweep "${design[@]}" --target cpu --basis report --knob units=3 --json >out 2>err &
while [[ ! -s vendor/hanging && -e /proc/$! ]]; do sleep 0.1; done
kill -INT $!
wait $! && fail "the sweep went on"
holds 'length == 1 and .[0].best.basis == "model"'
[[ ! -e /proc/$(cat vendor/hanging) ]] || fail "the tool is still running"

# The reports rank, and the winner goes through hardware emulation, which the first one fails.
faults '-l hw_emu 2 miswires' "$( (($(nproc) < 2)) || echo '-c hw * meets')"
expect 0 whet tune "${design[@]}" --basis report --json
row report 4 '.status == "rejected" and (.message | test("2800 dsp on die 1"))'
row report 3 '.status == "rejected" and (.message | test("fails timing"))'
row report 2 '.status == "wrong" and (.message | test("^in hardware emulation"))'
holds '.best | .basis == "report" and .knobs.units == 1 and .cycles == 6000 and .seconds == 2e-5'
holds '.best | .validation == "C simulation, and hardware emulation" and .transfer_seconds > 0'
expect 0 whet best "${design[@]}" --json
holds '.best.basis == "report" and all(.variants[]; .basis == "report")'
expect 0 whet best "${design[@]}" --basis model --json
holds '.best.knobs.units == 4'

# Nothing is made twice, even for another database.
faults
expect 0 whet tune "${design[@]}" --basis report
has out "20.0 us, by the vendor's report, not measured"

# A shortlist that the reports reject gives way to smaller designs.
expect 0 whet tune "${design[@]}" --basis report --db other.db --shortlist 1 --knob units=1,3,4 --json
holds '[.variants[] | select(.basis == "report").knobs.units] == [4, 3, 1] and .best.knobs.units == 1'
called ''

# Linking for the card: a damaged image, a missing card, and at last a time.
faults '-l hw 3 damages'
report 3 900 2.4 20
three=("${design[@]}" --knob units=3 --clock 300.1 --basis measured)
expect 1 whet tune "${three[@]}" --json
holds '.best.basis == "report"'
row measured 3 '.status == "build_failed" and (.message | test("cut short.*\nthe log is .*link-hw.log"))'
faults
WHET_CARD=1 expect 2 whet tune "${three[@]}"
has err 'XRT finds no card 1'
called '-l hw 3'
expect 0 whet sweep "${three[@]}"
called '-l hw 3'
has out 'measured on the card: [0-9]+ cycles at 177 MHz'
[[ $(awk '$1 == "blend" && $3 == "fpga:u280" { print $6 }' out | paste -sd,) == measured,report,model ]] ||
  fail "the bases are not side by side"
expect 0 whet run "${design[@]}" --clock 300.1 --out results --json
holds '.basis == "measured" and .ran_on == "a run on the card" and .transfer_seconds > 0'

# Ranks share the tools' work, even where only one has the tools, and rank 0's card times it all.
on_ranks=$TEST_SOURCE_DIR/tests/support/on_ranks.sh
if "$on_ranks" 1 true; then
  faults
  spread=(whet tune "${design[@]}" --knob "units=1,3" --clock 299 --basis measured --json)
  expect 0 "$on_ranks" 1 env PATH="${PATH#*:}" "${spread[@]}" : \
    -n 1 env WHET_CACHE="$PWD/away" "${spread[@]}"
  holds '.best.basis == "measured" and .best.rank == null'
  called '-c hw 1,-c hw 3,-l hw 1,-l hw 3'
fi

# The exported Makefile gives the same tools the same arguments, and its host drives the card.
faults
ln -s libxrt_coreutil.so.2 vendor/lib/libxrt_coreutil.so
LD_LIBRARY_PATH=$XILINX_XRT/lib expect 0 make -C project XRT_CFLAGS=-I/usr/include/xrt \
  XRT_LIBS=../vendor/lib/libxrt_coreutil.so report hw_emu run
called '-c hw 2,-c hw_emu 2,-l hw 2,-l hw_emu 2,emconfig 2'
[[ $(grep -c '^blend: passed$' out) == 2 ]] || fail "the test bench did not pass twice"

# Real reports, for a board that has no platform and so is synthesised from its part alone.
real=$TEST_SOURCE_DIR/../shared/fpga/reports
[[ -d $real ]] || skip "there are no real reports"
cp -f "$real/v2023.2_u280_gemm.xml" vendor/reports/1.xml
cp -f "$real/v2023.2_u55c_vpp_kernel.xml" vendor/reports/2.xml
cp -f "$real/v2023.2_u200_timing_fail.xml" vendor/reports/3.xml
cp -f "$real/v2024.2_vck190_undef.xml" vendor/reports/4.xml
echo "local board = require 'whet.boards.u280'; board.platform = nil; return board" >bare.lua
faults
expect 0 whet tune blend.lua --target fpga:bare.lua --basis report --json
called '-c 1,-c 2,-c 3,-c 4'
holds '.best | .knobs.units == 2 and .cycles == 10475 and .resources.lut == 2 * 16248'
holds '.message | test("hardware emulation has not validated the winner.*no platform")'
row report 1 '.cycles == 10610602 and .resources.dsp == 9'
row report 3 '.status == "rejected"'
row report 4 '.status == "ok" and .seconds == null and .cycles == null'
