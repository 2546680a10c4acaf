#!/usr/bin/env bash
# `whet synthesis` on broken files, and on real reports against the table that comes with them.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

: >empty.xml
echo '<profile><ReportVersion>' >short.xml
echo '<html></html>' >other.xml
for file in empty.xml short.xml other.xml missing.xml; do
  expect 2 whet synthesis $file
  has err "$file"
done

real=$TEST_SOURCE_DIR/../shared/fpga/reports
[[ -d $real ]] || skip "there are no real reports"
count=0
while IFS= read -r line; do
  file=$(cut -d' ' -f2 <<<"$line")
  expect 0 whet synthesis "$real/$file" --json
  wanted=$(jq -cR '[splits(" *[|/] *")][2:-1] | .[3:] |= map(if . == "undef" then null else tonumber? // . end)' <<<"$line")
  holds "[.version, .part, .top, .period_ns[\"target\", \"uncertainty\", \"estimate\"], .timing,
    .latency[\"best\", \"average\", \"worst\"], .interval[\"min\", \"max\"],
    (.resources, .available | .bram18k, .dsp, .ff, .lut, .uram)] == $wanted"
  count=$((count + 1))
done < <(grep '^| v20' "$real/README.md")
((count == $(find "$real/" -name '*.xml' | wc -l))) || fail "only $count reports were compared"
