#!/usr/bin/env bash
# Runs that are interrupted, killed, starved of disk, or share a database.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/kernels/* .

rows() {
  sqlite3 -cmd '.timeout 10000' "$WHET_DB" 'SELECT count(*) FROM results' 2>/dev/null || echo 0
}

# Starts a long run in a session of its own, as $run, and waits until it has recorded more.
start() {
  local before
  before=$(rows)
  setsid whet tune many.lua --budget 1h --json >out 2>err &
  run=$!
  while (($(rows) <= before)); do
    kill -0 $run || fail "the run ended early"
    sleep 0.1
  done
}

# ended STATUS
ended() {
  local status=0
  wait $run || status=$?
  ((status == $1)) || fail "the status was $status, not $1"
  for _ in {1..50}; do
    pgrep --session $run --runstates R,S,D >/dev/null || return 0
    sleep 0.1
  done
  fail "a child was left"
}

start
kill -INT -- -$run
ended 130
holds '.best.validated and all(.variants[]; .status == "ok")'
holds "(.variants | length) == $(rows)"

start
kill -KILL $run
ended 137
kept=$(rows)
expect 0 whet tune many.lua --budget $((kept + 1)) --json
holds "[.variants[] | select(.cached)] | length == $kept"
holds 'all(.variants[]; .status == "ok")'

# A limit on the size of files stands in for a full disk.
expect 2 bash -c 'ulimit -f 40 && exec whet tune many.lua --budget 1h'
has err '^whet: '
expect 0 whet best many.lua --json
holds "(.variants | length) > $kept and all(.variants[]; .status == \"ok\")"

export WHET_DB=$scratch/shared.db
runs=()
for seed in 1 1 2; do
  whet tune many.lua --strategy random --seed $seed --budget 4 --json >"run${#runs[@]}.json" &
  runs+=($!)
done
for run in "${runs[@]}"; do
  wait "$run" || fail "a run that shared the database failed"
done
expect 0 jq -s '[.[].variants[].knobs] | unique | length' run?.json
holds ". == $(rows)"
expect 0 sqlite3 "$WHET_DB" 'PRAGMA integrity_check'
has out '^ok$'
