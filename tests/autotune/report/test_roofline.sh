#!/usr/bin/env bash
# `whet tune` closes with the winner's share of the roofline, from limits that it finds and records.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
scale=("$TEST_SOURCE_DIR/tests/apps/kernels/scale.lua" --threads 1 --budget 1)

# A short run measures nothing.
unset WHET_ROOFLINE
expect 0 whet tune "${scale[@]}"
if [[ $(sqlite3 whet.db "SELECT sum(spent_seconds) < 19 FROM variants") == 1 ]]; then
  tail -n 1 out | grep -q 'roofline  unknown' || fail "a short run has measured the limits"
fi

# A probe that cannot be built costs the run nothing but the roofline.
# shellcheck disable=SC2016 # for the script to expand
printf '#!/bin/sh\n[ ! -e "%s/broken" ] || [ "$1" = --version ] || exit 1\nexec cc "$@"\n' "$scratch" >cc
chmod +x cc
WHET_CC=$scratch/cc expect 0 whet tune "${scale[@]}" --db other.db
touch broken
WHET_CC=$scratch/cc WHET_ROOFLINE=1 expect 0 whet tune "${scale[@]}" --db other.db --json
holds '.best.validated and .roofline == null'
has err "the device's limits could not be measured: whet.probes.copy: "

# 2000 flops, and 24000 bytes read and written.
WHET_ROOFLINE=1 expect 0 whet tune "${scale[@]}" --json
holds '.roofline | .source == "measured" and .bytes_per_second > 1e6 and .flops_per_second > 1e6'
sqlite3 -json whet.db "SELECT threads, kind, bytes FROM limits ORDER BY kind" >out
holds '. == [{threads: 1, kind: "copy", bytes: 24000}, {threads: 1, kind: "f64", bytes: 0}]'

with_limits() {
  sqlite3 whet.db "UPDATE variants SET seconds = 1e-5;
    UPDATE limits SET per_second = iif(kind = 'copy', $1, $2)"
  expect 0 whet tune "${scale[@]}"
  tail -n 1 out >last
}
with_limits 12e9 50e9
has last '^  roofline  20% of the measured roofline \(2.00 us\), limited by memory: .* 12.0 GB/s$'
with_limits 12e9 0.25e9
has last '80% .* \(8.00 us\), limited by compute: f64 multiply-adds peak at 0.250 GFLOP/s$'
expect 0 whet best "${scale[@]}" --json
holds '.roofline | .limit == "compute" and (.share - 0.8 | fabs) < 1e-9 and .seconds == 8e-6'

# Limits are those of one device with so many threads.
sqlite3 whet.db "UPDATE limits SET threads = 2 WHERE kind = 'f64'"
expect 0 whet best "${scale[@]}" --json
holds '.roofline == null'

# Of the board's 1248 DSPs a design may use 80%, and an f64 multiplier and adder take 11.
expect 0 whet tune "${scale[@]}" --target fpga:kv260 --clock 200 --json
holds '.roofline | .source == "board" and .flops_per_second == 90 * 2 * 200e6'
expect 0 whet best "${scale[@]}" --target fpga:kv260 --clock 200
has out "roofline .* of the board's roofline"
[[ $(sqlite3 whet.db "SELECT count(*) FROM sources WHERE text LIKE '%#pragma HLS%'") == 1 ]] ||
  fail "the design's source is not recorded"

[[ ${WHET_TEST_FULL:-} == 1 ]] || exit 0
for target in cpu $(whet targets --json | jq -r '.[] | select(.available and .driver).target | select(test("^(opencl|cuda)"))'); do
  for probe in copy peak_f32 peak_f64; do
    expect 0 whet check whet.probes.$probe --target "$target" --json
    holds 'all(.variants[]; .status == "ok")'
  done
done
