#!/usr/bin/env bash
# The report, as reader.js finds it in a headless browser.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
here=$TEST_SOURCE_DIR/tests/autotune/report
rows=1200
[[ ${WHET_TEST_FULL:-} != 1 ]] || rows=100020

expect 0 whet report --out empty.html
has err 'the report is empty'
[[ ! -e whet.db ]] || fail "a report has made a database"

: >whet.db
expect 0 whet merge whet.db
sqlite3 whet.db "CREATE TEMP TABLE wanted AS SELECT $rows AS count" ".read '$here/results.sql'"
cksum whet.db >before
expect 0 whet report product --target cuda,fpga:card --out some.html --json
holds '. == {file: "some.html", problems: 2}'
expect 2 whet report --out whet.db
expect 2 whet report --out /dev/full
has err '/dev/full: cannot write'
expect 0 whet report --out report.html
cksum whet.db | cmp - before || fail "a report has changed the database"
lacks report.html '<(img|link)|<script[^>]* src|@import|url\('

browser=$(command -v chromium chromium-browser google-chrome | head -n 1) || true
[[ $browser ]] || skip "the rest needs chromium"
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync "--user-data-dir=$scratch/profile" --dump-dom
  --log-level=3 "--host-resolver-rules=MAP * ~NOTFOUND")
export DBUS_SYSTEM_BUS_ADDRESS=disabled: DBUS_SESSION_BUS_ADDRESS=disabled:
((EUID != 0)) || flags+=(--no-sandbox)

{ cat report.html && echo '<script type="module">' && cat "$here/reader.js" && echo '</script>'; } >read.html
read_in() {
  HOME=$scratch expect 0 timeout 300 "$browser" "${flags[@]}" "$@" "file://$scratch/read.html?$rows"
  sed -i '1,/<body/ s/.*\(<body\)/\1/; 1,/<body/ {/<body/!d}' out
  has out '^<body>all is well<'
}
read_in --window-size=500,800 --blink-settings=preferredColorScheme=0
[[ ${WHET_TEST_FULL:-} != 1 ]] || read_in --window-size=1400,900
