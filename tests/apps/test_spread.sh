#!/usr/bin/env bash
# tune and sweep on several ranks. `away` stands for another host: it has its own folder, cache and
# lock, and none of rank 0's files.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
on_ranks=$TEST_SOURCE_DIR/tests/support/on_ranks.sh
"$on_ranks" 1 true || skip "there is no MPI"
cp "$TEST_SOURCE_DIR"/tests/apps/kernels/*.lua .
mkdir away
away=(env -C away WHET_DB=whet.db WHET_CACHE="$PWD/away/cache" WHET_LOCK=lock)

# One compiler for all, which finds the disk full where DISK_IS_FULL is set.
cat >compiler <<END
#!/bin/sh
[ -z "\$DISK_IS_FULL" ] || [ "\$1" = --version ] || { echo "No space left on device"; exit 1; }
exec $(command -v gcc) "\$@"
END
chmod +x compiler
export WHET_CC=$PWD/compiler

# apart [SETTING...] -- ARGUMENT...: rank 0 here, and rank 1 away with these settings.
apart() {
  local settings=()
  while [[ $1 != -- ]]; do
    settings+=("$1")
    shift
  done
  "$on_ranks" 1 whet "${@:2}" : -n 1 "${away[@]}" "${settings[@]}" whet "${@:2}"
}

query() {
  sqlite3 -cmd '.timeout 10000' "$WHET_DB" "$1" 2>/dev/null || echo 0
}

# Every status comes back, equal code has one result, and a refusal names the user's own file.
expect 0 apart -- tune faulty.lua --threads 1 --knob fault=none,unused,gross,illegal \
  --strategy exhaustive --json
holds '[.variants[].status] | sort == ["ok", "ok", "rejected", "wrong"]'
holds '.variants[] | select(.status == "rejected") | .rank == 1 and (.message | test("^faulty.lua:"))'
holds '[.variants[] | select(.status == "ok").seconds] | .[0] == .[1]'
[[ ! -e away/whet.db ]] || fail "rank 1 opened a database"
lacks err 'no part'
expect 0 whet tune faulty.lua --threads 1 --knob fault=none,unused,gross,illegal --json
holds '(.variants | length) == 4 and all(.variants[]; .cached)'

# The fast variant goes to a rank that is slow, and still wins.
expect 0 apart DROWSINESS=150 -- tune drowsy.lua --threads 1 --knob NAP=30,1 --strategy exhaustive --json
holds '.best.knobs.NAP == 1 and all(.variants[]; .rank == null)'

# Another rank takes over from one that fails, and one with other compilers takes no part.
expect 0 apart DISK_IS_FULL=1 -- tune drowsy.lua --threads 1 --knob NAP=2,3 --json
has err 'rank 1 on .* takes no part: .*the disk is full'
holds '[.variants[] | select(.status == "ok" and .rank == null)] | length == 2'
expect 0 apart WHET_CC=gcc -- tune drowsy.lua --threads 1 --knob NAP=2,3 --db other.db
has err 'rank 1 on .* takes no part: its compilers'

expect 2 "$on_ranks" 1 whet tune many.lua : -n 1 whet tune scale.lua
[[ $(grep -c '^whet: rank 1 was given another command' err) == 1 ]] || fail "it was not told once"

# An FPGA's survey tries the very designs that one process does.
expect 2 apart -- sweep blend.lua --target fpga:u280,fpga:none --json
holds '(.[0].variants | any(.rank == 1)) and .[0].best.validated and .[1].best == null'
[[ $(grep -c 'whet: fpga:none' err) == 1 ]] || fail "the failure was not told once"
jq '.[0] | [.best, .variants[] | [.knobs, .cycles]]' out >together
expect 0 whet tune blend.lua --target fpga:u280 --db alone.db --json
holds "[.best, .variants[] | [.knobs, .cycles]] == $(cat together)"

rows() {
  query 'SELECT count(*) FROM results WHERE kernel = "many"'
}

# Starts a long sweep as $run, with the ranks' numbers in files, and waits until rank 1 has results.
start() {
  local theirs='SELECT count(*) FROM results WHERE kernel = "many" AND rank = 1' before
  before=$(query "$theirs")
  # shellcheck disable=SC2016
  "$on_ranks" 2 bash -c 'echo $$ >"pid$OMPI_COMM_WORLD_RANK" && exec "$@"' - \
    whet sweep many.lua --threads 1 --budget 1h --json >out 2>err &
  run=$!
  while (($(query "$theirs") <= before)); do
    kill -0 $run || fail "the run ended early"
    sleep 0.1
  done
}

ended() {
  local status=0
  wait $run || status=$?
  ((status == $1)) || fail "the status was $status, not $1"
}

kill_and_resume() {
  start
  kill -KILL "$(cat "pid$1")"
  ended 137
  local kept
  kept=$(rows)
  expect 0 "$on_ranks" "$2" whet sweep many.lua --threads 1 --budget $((kept + 3)) --json
  holds ".[0].variants | length == $kept + 3 and (map(select(.cached)) | length) == $kept"
  holds '.[0] | all(.variants[]; .status == "ok") and .best.rank == null'
  holds '.[0].variants | (map(.knobs) | unique | length) == length'
}

kill_and_resume 0 2
start
kill -INT "$(cat pid0)" "$(cat pid1)"
ended 130
holds ".[0] | .best.validated and (.variants | length) == $(rows)"
[[ $(grep -c '^whet: interrupted' err) == 1 ]] || fail "the interruption was not told once"

[[ ${WHET_TEST_FULL:-} == 1 ]] || exit 0

kill_and_resume 1 4
expect 2 "$on_ranks" 3 whet tune many.lua --budget never
[[ $(grep -c '^whet: ' err) == 1 ]] || fail "the mistake was not told once"

if whet targets | grep -q 'opencl.*pthread'; then
  expect 0 apart POCL_DEVICES=basic -- tune scale.lua --target opencl --json
  has err 'rank 1 on .* takes no part: its device is basic'
  holds '(.variants | length) == 2'
fi

# A module and data travel too.
expect 0 whet run scale.lua --threads 1 --size n=5 --out data
mv data/y_out.npy data/y.npy
cp data/y.npy data/x.npy
expect 0 apart -- tune scale.lua --threads 1 --data data --knob tile=8 --json
lacks err 'no part'
holds '.sizes.n == 5 and (.variants | length) == 2'
