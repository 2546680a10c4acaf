#!/usr/bin/env bash
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

# The optimum is a=5,b=16, at 1 ms, and every row with a=1 fails.
record() {
  echo a,b,time_ms,status
  for a in 1 2 3 4 5 6 7 8; do
    for b in 1 2 4 8 16 32; do
      if ((a == 1)); then
        echo "$a,$b,,compile_failed"
      else
        echo "$a,$b,$(($1 * (1 + (a - 5) * (a - 5) + (b > 16 ? b - 16 : 16 - b)))),ok"
      fi
    done
  done
}
record 1 >here.csv
record 3 >there.csv

expect 0 whet replay here.csv --json
holds '.best | .knobs == {a: 5, b: 16} and .seconds == 0.001 and .basis == "replay"'
holds '(.variants | map(.knobs) | unique | length) == 48 and (.variants | length) == 48'
holds '[.variants[] | select(.status == "build_failed" and .message)] | length == 6'
[[ ! -e $WHET_DB ]] || fail "a replay made a database"

expect 0 whet replay here.csv --budget 10 --seed 4 --json
holds '.variants | length == 10'
mv out first
{ head -n 1 here.csv && tail -n +2 here.csv | sort -r; } | sed 's/,/;/g; s/ok/OK/; s/$/\r/' >saved.csv
expect 0 whet replay saved.csv --budget 10 --seed 4 --json
[[ $(jq .variants out) == "$(jq .variants first)" ]] || fail "a spreadsheet's file replays otherwise"

expect 0 whet replay here.csv --budget 1 --warm there.csv
has out 'best +1(\.0+)? ms \(replay\), at evaluation 1'
expect 0 whet replay here.csv --knob b=2,3 --strategy exhaustive --json
holds '.best.knobs == {a: 5, b: 2} and (.variants | length) == 8'
expect 1 whet replay here.csv --knob a=1 --json
holds '.best == null'

expect 2 whet replay here.csv --budget 5s
has err 'give --budget a count'
printf 'c,time_ms\n1,1\n' >other.csv
expect 2 whet replay here.csv --warm other.csv
has err "other.csv: no row has this space's knobs"

cat >small.T1.json <<'END'
{"ConfigurationSpace": {
  "TuningParameters": [{"Name": "x", "Type": "int", "Values": "[2**i for i in range(4)]"},
                       {"Name": "y", "Type": "int", "Values": "[1, 2]"}],
  "Conditions": [{"Parameters": ["x", "y"], "Expression": "x / y >= 2"}]}}
END
expect 0 whet space small.T1.json --json
holds '.count == 5'
expect 0 whet space small.T1.json --knob x=2,64 --list --json
holds '. == [{x: 2, y: 1}, {x: 64, y: 1}, {x: 64, y: 2}]'
expect 2 whet space small.T1.json --knob x=1
has err 'condition 1: the space is empty'

# What whet measured, written as T4 or CSV, replays to the same times.
expect 0 whet tune "$TEST_SOURCE_DIR/apps/bench/sources/small_kernel.lua" --size n=100 --budget 3
expect 0 whet results --json
measured=$(jq -c 'map({knobs, nanoseconds: (.seconds * 1e9 + 0.01 | floor)})' out)
for file in tuned.T4.json tuned.csv; do
  expect 0 whet results --out $file
  expect 0 whet replay $file --json
  holds ".variants | map({knobs, nanoseconds: (.seconds * 1e9 + 0.01 | floor)}) | sort == ($measured | sort)"
done
expect 0 whet replay tuned.T4.json --json
knobs=$(jq -c .best.knobs out)
jq '.results[].configuration.block |= tostring' tuned.T4.json >quoted.T4.json
expect 0 whet replay quoted.T4.json --json
holds ".best.knobs == $knobs"
expect 0 whet results --format t4
holds '.schema_version == "1.0.0" and (.results | length) == 3'
holds '.results | all(.configuration.block and .times and .invalidity == "correct" and .correctness == 1)'
expect 0 whet results --format t4 --status wrong
holds '.results == []'

schema=$TEST_SOURCE_DIR/../shared/formats/T4-results-schema.json
[[ -r $schema ]] || skip "there is no T4 schema in ../shared"
/usr/bin/python3 -c 'import jsonschema' 2>/dev/null || skip "there is no python3-jsonschema"
expect 0 whet tune "$TEST_SOURCE_DIR/tests/apps/kernels/faulty.lua" --knob fault=none,gross,illegal \
  --knob compiler=gcc --counters perf::TASK-CLOCK,energy
expect 0 whet results --out all.T4.json
expect 0 /usr/bin/python3 -m jsonschema --instance all.T4.json "$schema"
