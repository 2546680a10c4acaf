#!/usr/bin/env bash
# Tuning, resuming, and what an edit makes stale.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/kernels/* .

gcc=(--knob compiler=gcc)

expect 1 whet best scale.lua --json
holds '.best == null and .variants == []'
[[ ! -e $WHET_DB ]] || fail "best made a database"

expect 0 whet tune scale.lua "${gcc[@]}" --budget 3 --json
holds '.kernel == "scale" and .target == "cpu" and .sizes == {n: 1000} and .flops == 2000'
holds '.bytes == 24000'
holds '.variants | length == 3 and all(.status == "ok" and (.cached | not))'
holds '.best | .validated and .basis == "measured" and .threads >= 1'
holds '.best | 0 < .seconds_low and .seconds_low <= .seconds and .seconds <= .seconds_high'
first=$(jq -c '.best | del(.cached)' out)
order=$(jq -c '[.variants[].knobs]' out)

# With no worker, nothing could run.
for command in tune best; do
  WHET_WORKER=/nonexistent expect 0 whet $command scale.lua "${gcc[@]}" --budget 3 --json
  holds "(.best | del(.cached)) == $first and .best.cached and all(.variants[]; .cached)"
done

expect 0 whet tune scale.lua "${gcc[@]}" --budget 100 --json
holds '[.variants[].cached] == [true, true, true, false, false, false]'
holds "[.variants[:3][].knobs] == $order and ([.variants[].knobs] | unique | length) == 6"

expect 0 whet tune scale.lua "${gcc[@]}"
has out '^scale at n=1000 on cpu: '
has out 'winner +tile=[0-9]+,vector=(true|false),compiler=gcc'
has out 'time .*95% interval.*measured, validated'
has out 'GFLOP/s, .* GB/s'
has out 'times the reference'
has out '6 of 6 \(6 from the database\): 6 ok'

expect 0 whet best scale.lua --knob tile=16 --knob vector=false --json
holds '.best.knobs == {tile: 16, vector: false, compiler: "gcc"} and (.variants | length) == 1'
expect 1 whet best scale.lua --size n=999
has err 'no result is recorded'
expect 1 whet best scale.lua --threads 77

echo '-- a remark' >>scale.lua
expect 0 whet best scale.lua --json
holds '.variants | length == 6'

# An edit to the schedule spoils only the variants whose code it changes.
cp scale.lua original.lua
sed -i 's/s:vectorize(inner)/s:unroll(inner, 2)/' scale.lua
expect 0 whet best scale.lua --json
holds '.variants | length == 3 and all(.knobs.vector | not)'
sed 's/k:flops/k:tolerance(1e-3) &/' original.lua >scale.lua
expect 1 whet best scale.lua
cp original.lua scale.lua
echo 'return 3' >factor.lua
expect 1 whet best scale.lua
expect 0 whet run scale.lua --out outputs --json
holds '(.tuned | not) and .validated'
echo 'return 2.5' >factor.lua
expect 0 whet run scale.lua --out outputs --json
holds '.tuned and .validated'

# Another size starts from the first guess, and then from what was fastest here.
fastest=$(sqlite3 "$WHET_DB" 'SELECT knobs FROM results ORDER BY seconds, id LIMIT 1')
expect 0 whet tune scale.lua "${gcc[@]}" --size n=500 --budget 2 --json
holds "any(.variants[]; .knobs == $fastest)"

expect 0 whet tune many.lua --budget 1.5s --json
first=$(jq -c '[.best.knobs, (.variants | length)]' out)
WHET_WORKER=/nonexistent expect 0 whet tune many.lua --budget 1.5s --json
holds "[.best.knobs, (.variants | length)] == $first and .best.cached"

sed '/^k:schedule/,/^})/d' many.lua >plain.lua
expect 0 whet tune plain.lua "${gcc[@]}" --db other.db --json
has err 'no "cpu" schedule'
holds '[.variants[].knobs.level] | unique == ["full", "plain"]'
