#!/usr/bin/env bash
# Variants that fail, and the list of results.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/kernels/* .

gcc=(--knob compiler=gcc)

expect 0 whet tune faulty.lua "${gcc[@]}" --strategy exhaustive --timeout 20 --json
holds '[.variants[].status] == ["ok", "ok", "wrong", "wrong", "timeout", "rejected"]'
holds '.variants[2:] | all(.message != null and .seconds == null and (.validated | not))'
holds '.variants[5].message | test("faulty.lua:[0-9]+: ")'
holds '.best.knobs.fault == "none" and .ties == 1 and .variants[1].tied'
holds '.variants[0].seconds == .variants[1].seconds'

expect 0 whet best faulty.lua
has out 'with fault=unused: the same code'
has out '2 ok, 1 rejected, 1 timeout, 2 wrong'
has out '1 rejected: fault=illegal'

expect 1 whet tune faulty.lua "${gcc[@]}" --knob fault=gross,slight
has out 'no variant is valid'
has out 'smallest error seen was 0\.01, and the tolerance is [0-9]'

# It lost to a faster variant, which says nothing of how it does alone.
expect 1 whet tune faulty.lua "${gcc[@]}" --knob fault=hang --timeout 2 --json
holds '.best == null and .variants[0].status == "timeout" and (.variants[0].cached | not)'
expect 1 whet tune faulty.lua "${gcc[@]}" --knob fault=hang --timeout 1 --json
holds '.variants[0].cached'

expect 0 whet check faulty.lua "${gcc[@]}" --knob fault=none,illegal --db unused.db --json
holds '.best.validated and all(.variants[]; .seconds == null)'
[[ ! -e unused.db ]] || fail "check made a database"
expect 1 whet check faulty.lua "${gcc[@]}" --knob fault=none,slight
expect 1 whet check faulty.lua --knob fault=illegal
expect 1 whet run faulty.lua --knob fault=gross --out outputs
has err 'nothing is written'
[[ ! -e outputs ]] || fail "run wrote wrong values"
expect 0 whet run faulty.lua --out outputs
[[ -s outputs/y.npy ]] || fail "run wrote nothing"
expect 1 whet show faulty.lua --knob fault=illegal
has err 'faulty.lua:[0-9]+: '

expect 0 whet results faulty --status wrong --json
holds '[.[].knobs.fault] == ["slight", "gross"]'
expect 0 whet results faulty.lua --knob fault=none,gross --size n=100 --target cpu --json
holds 'length == 2'
expect 0 whet results --size n=101 --json
holds '. == []'
expect 0 whet results
has out '^  ok +[0-9.]+ .s +measured +fault=none,compiler=gcc'

sqlite3 "$WHET_DB" "UPDATE variants SET message = '=1+2, \"x\"' WHERE status = 'rejected'"
expect 0 whet results --out 'all results.csv'
expect 0 sqlite3 :memory: ".import --csv 'all results.csv' t" \
  "SELECT knobs ->> 'fault', message FROM t WHERE status = 'rejected'"
has out "^illegal\|'=1\+2, \"x\"$"
