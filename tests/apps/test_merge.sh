#!/usr/bin/env bash
# `whet merge` joins databases without changing its inputs, and keeps unlike devices apart.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

tune() {
  expect 0 whet tune "$TEST_SOURCE_DIR/tests/apps/kernels/scale.lua" --threads 1 "$@"
}
count() {
  sqlite3 "$1" "SELECT count(*) FROM $2"
}

tune --db here.db --budget 3 --json
winner=$(jq -c .best.knobs out)

# Another machine, where one of this one's losers is the fastest of all.
cp here.db "far away.db"
sqlite3 "far away.db" "UPDATE problems SET key = 'far', device = 'Far processor';
  DELETE FROM selections; UPDATE variants SET lost_to = NULL;
  UPDATE variants SET seconds = 1e-9 WHERE knobs != '$winner';
  INSERT INTO limits (device, driver, threads, kind, bytes, per_second)
    SELECT device, driver, threads, 'copy', bytes, 5e9 FROM problems"
chmod a-w here.db "far away.db"
cksum ./*.db >before

expect 0 whet merge here.db "far away.db" --out all.db
has out '^far away.db: 3 results added to all.db, 0 replaced, 0 known$'
sqlite3 all.db .dump >once
expect 0 whet merge ./*.db --db all.db --json
holds 'length == 2 and all(.added == 0 and .replaced == 0 and .known == 3)'
has err 'all.db is the database that the others are merged into'
sqlite3 all.db .dump | cmp - once || fail "a second merge changed the database"
cksum "./far away.db" ./here.db | cmp - before || fail "an input has changed"
[[ $(echo ./*.db*) == "./all.db ./far away.db ./here.db" ]] || fail "left behind: $(echo ./*.db*)"
[[ $(count all.db limits)$(count all.db sources) == 11 ]] || fail "limits or sources are missing"

expect 0 whet results --db all.db --winners --json
holds "length == 2 and .[0].knobs == $winner and .[1].device == \"Far processor\" and .[1].seconds == 1e-9"
tune --db all.db --budget 3 --json
holds ".best.knobs == $winner and (.variants | length == 3 and all(.cached))"

# A like machine found the winner wrong. That stands, whichever comes first.
cp --no-preserve=mode here.db twin.db
sqlite3 twin.db "UPDATE variants SET status = 'wrong', message = 'off', validated = 0, seconds = NULL
  WHERE knobs = '$winner'"
expect 0 whet merge twin.db --db all.db --json
holds '.[0].replaced == 1'
expect 0 whet merge twin.db here.db --db reversed.db
for merged in all.db reversed.db; do
  expect 0 whet best "$TEST_SOURCE_DIR/tests/apps/kernels/scale.lua" --threads 1 --db $merged --json
  holds ".best.knobs != $winner and any(.variants[]; .message == \"off\")"
done

# A run that was killed has left its latest results in the log.
cp twin.db killed.db
sqlite3 killed.db ".dbconfig no_ckpt_on_close on" "PRAGMA journal_mode = WAL" \
  "UPDATE problems SET key = 'logged'" >/dev/null
cksum killed.db killed.db-wal >before
expect 0 whet merge killed.db --db all.db --json
holds '.[0].added == 3'
cksum killed.db killed.db-wal | cmp - before || fail "the log was written back"

# One bad file stops the whole merge.
cp twin.db newer.db && sqlite3 newer.db "PRAGMA user_version = 99"
head -c 9000 twin.db >cut.db
cp twin.db scribbled.db
printf "%4096s" "" | dd of=scribbled.db bs=4096 seek=3 conv=notrunc status=none
cp twin.db orphans.db && sqlite3 orphans.db "DELETE FROM problems"
cp twin.db tableless.db && sqlite3 tableless.db "DROP VIEW winners; DROP TABLE variants"
sqlite3 foreign.db "CREATE TABLE results (x)"
echo "some notes" >text.db
: >empty.db
while read -r file reason; do
  expect 2 whet merge here.db "$file" --out none.db
  has err "^whet: $file: .*($reason)"
  lacks err '--db'
  [[ ! -e none.db ]] || fail "$file was refused, yet something was merged"
done <<END
newer.db newer whet
cut.db malformed
scribbled.db malformed|damaged
orphans.db damaged
tableless.db no such table
foreign.db not a database of whet's
text.db not a database
empty.db empty
absent.db unable to open
END
[[ ! -e absent.db ]] || fail "a missing input was made"

# A file of the first schema is brought up to date in a copy, by `results` as by `merge`.
cp twin.db old.db
sqlite3 old.db "DROP VIEW winners; DROP TABLE limits; ALTER TABLE problems DROP COLUMN precision;
  ALTER TABLE selections ADD COLUMN source; UPDATE selections SET source = 'kept';
  DROP INDEX variants_by_code; ALTER TABLE variants DROP COLUMN lost_to;
  ALTER TABLE variants ADD COLUMN ranked DEFAULT 1; DROP TABLE sources; PRAGMA user_version = 1"
cksum old.db >before
expect 0 whet results --db old.db --winners
expect 0 whet merge old.db --out renewed.db
cksum old.db | cmp - before || fail "the old file has changed"
[[ $(sqlite3 renewed.db "SELECT text FROM sources") == kept ]] || fail "the source was lost"
