#!/usr/bin/env bash
# The commands that build nothing, and every kind of bad call.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/kernels/* .

# refused PATTERN ARGUMENTS...
refused() {
  expect 2 whet "${@:2}"
  has err "$1"
  [[ ! -s out && $(grep -c '^whet: ' err) == 1 ]] || fail "not one message"
}

expect 0 whet --version
has out '^whet [0-9]+\.[0-9]+\.[0-9]+$'
expect 0 whet --help
has out 'magic_per'
for command in tune best check run show export space results targets; do
  expect 0 whet $command --help
  has out "^Usage: whet $command"
done

expect 0 whet targets --json
holds '.[0] | .target == "cpu" and .available and (.compilers | length) > 0'
expect 0 whet space scale.lua --knob compiler=gcc --json
holds '.count == 6 and .knobs.tile == [8, 16, 32]'
expect 0 whet space scale.lua --knob compiler=gcc,tile=5,8 --knob=vector=true --list --json
holds '[.[].tile] == [5, 8]'

expect 0 whet show scale.lua --knob tile=16 --size ' n = 4321'
has out '^int scale\('
has out '4321'
expect 2 whet show scale.lua --stage nowhere
for stage in $(sed 's/.*they are //; s/,//g' err | xargs); do
  expect 0 whet show scale.lua --stage "$stage" --json
  holds ".stage == \"$stage\" and (.text | test(\"2.5\"))"
done
[[ ! -e $WHET_DB ]] || fail "a database was made"

{ whet space many.lua --list 2>err && echo finished >status; } | head -n 1 >out
[[ -s status && ! -s err ]] || fail "a closed pipe was taken for a failure"
expect 2 bash -c 'whet space many.lua --list >/dev/full'
has err 'cannot write to standard output'

refused 'no command is given'
refused "no command 'tunes'" tunes
refused 'needs an argument' tune
refused "unexpected 'extra'" tune scale.lua extra
refused "no option '--fast'" tune scale.lua --fast
refused "no option '--stage'" tune scale.lua --stage algorithm
refused 'budget needs a value' tune scale.lua --budget --json
refused 'needs --out' export scale.lua
refused "lang cannot be 'ada'" export scale.lua --out here --lang ada
for budget in 0 -3 1.5 0s 5x nans 99999999999; do
  refused "budget cannot be '$budget'" tune scale.lua --budget "$budget"
done
refused "threads cannot be '0'" tune scale.lua --threads 0
refused "seed cannot be '-1'" tune scale.lua --seed -1
refused "timeout cannot be 'soon'" tune scale.lua --timeout soon
refused 'exhaustive' tune scale.lua --strategy lucky
refused "format cannot be 'xml'" results --format xml
refused "status cannot be 'fine'" results --status fine
refused 'no such database' results --db absent.db

refused 'magic_per' tune magic_pear
refused 'absent.lua' tune absent.lua
refused 'cpu' tune scale.lua --target abacus
refused "no size 'm'; its sizes are n" tune scale.lua --size m=3
refused 'not NAME=VALUE' tune scale.lua --size 3
refused 'two values' tune scale.lua --size n=3 --size n=4
for size in 0 -1 1.5 1e3 many 100001 99999999999999999999; do
  refused "n cannot be '$size'; give a whole number from 1 to 100000" tune scale.lua --size "n=$size"
done
refused 'choose smaller sizes' tune many.lua --size n=1000000000000
refused 'tile' tune scale.lua --knob tiles=8
refused 'vector' tune scale.lua --knob vector=maybe
refused 'absent' tune scale.lua --data absent
mkdir data && echo text >data/x.npy && echo text >data/y.npy
refused 'x.npy' tune scale.lua --data data
WHET_CC=/nonexistent/cc refused '/nonexistent/cc' tune scale.lua

sed 's/factor \* x\[i\]/factor * z[i]/' scale.lua >typo.lua
refused '^whet: typo.lua:13: ' tune typo.lua
sed 's/knob.tile)/knob.tile + nil)/' scale.lua >typo.lua
refused '^whet: typo.lua:20: ' tune typo.lua
sed 's/^  knobs = {tile.*/& where = {function(tile) return tile > 99 end},/' scale.lua >empty.lua
refused '^whet: empty.lua:18: ' tune empty.lua

sed 's/kernel "scale"/kernel "div"/' scale.lua >clash.lua
refused '^whet: clash.lua:5: C or its library' export clash.lua --out here

refused 'absent/whet.db: .*folder' tune scale.lua --db absent/whet.db
refused 'scale.lua: .*not a database' tune scale.lua --db scale.lua
cmp scale.lua "$TEST_SOURCE_DIR/tests/apps/kernels/scale.lua"
refused 'the database itself' results --out "$WHET_DB"
