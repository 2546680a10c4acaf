#!/usr/bin/env bash
# Users' text stays text: in queries, CSV, the terminal, generated source, Makefiles and commands.
# The report has its own test.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

# Whatever obeyed this text would leave the file `obeyed`, or fail to build.
cat >odd.lua <<'END'
local whet = require "whet"
local odd = "*/ '; DROP TABLE variants; -- \"$(touch obeyed)`touch obeyed` ]] \27[2J é\n#error\r??/ \\"
local k = whet.kernel "odd"
local n = k:size("n", 8)
local y = k:output("y", whet.f32, {n})
k:algorithm(function()
  for i in whet.loop("i", 0, n) do y[i] = 1 end
end)
local definition = {
  knobs = {way = {odd, "=1+1", "@a;b\tc"}},
  apply = function(s, knob)
    s:note(odd)
    if knob.way ~= odd then s:reject(knob.way .. odd) end
  end,
}
k:schedule("cpu", definition)
k:schedule("fpga", definition)
return k
END
has_no_escapes() {
  ! grep -q $'\e' out err || fail "an escape character has reached the terminal"
}

export WHET_CC=$scratch/"it's cc"
ln -s "$(command -v gcc)" "$WHET_CC"
expect 0 whet tune odd.lua --threads 1 --budget 9
has_no_escapes
expect 0 whet best odd.lua --threads 1 --json
holds '(.variants | length) == 3 and (.best.knobs.way | contains("DROP TABLE variants; --"))'
expect 0 whet results
has_no_escapes
expect 0 whet results --knob "way=' OR 1 --" --device "' OR 1 --" "odd' OR '1" --json
holds 'length == 0'
expect 0 whet show odd.lua --threads 1 --stage schedule
has_no_escapes
lacks out '^#error'

# No cell starts as a formula, however the row is split.
sqlite3 whet.db "UPDATE problems SET device = ' =cmd|x', driver = char(10) || '+1';
  UPDATE variants SET message = '=1+1;' || char(9) || '-2,\"@3' WHERE status != 'ok'"
expect 0 whet results --out rows.csv
sqlite3 -json :memory: ".import --csv rows.csv rows" "SELECT * FROM rows" >out
holds 'length == 3 and all(.[][]; test("^\\s*[-=+@]") | not) and any(.message == "'"'"'=1+1;\t-2,\"@3")'
rm whet.db

# The command that an export prints builds it, comments and all.
expect 0 whet export odd.lua --threads 1 --out c --json
(cd c && PATH=$scratch:$PATH sh -ec "$(jq -r .build ../out)") || fail "the export does not build"
gcc -std=c11 -fsyntax-only c/odd.c || fail "a trigraph has changed the export"
if [[ ${WHET_TEST_FULL:-} == 1 ]] && command -v gfortran >/dev/null; then
  expect 0 whet export odd.lua --threads 1 --lang fortran --out f
  (cd f && gfortran -cpp -fsyntax-only odd.f90) || fail "the Fortran export does not build"
fi
unset WHET_CC

# A board's title and its file's name end up in comments of C and of make.
board=$'my ?? * $(shell touch obeyed) \n\\.lua'
grep -v 'title' "$TEST_SOURCE_DIR/dsl/lua/whet/boards/kv260.lua" >"$board"
expect 0 whet export odd.lua --target "fpga:$board" --out project
expect 0 make -n -C project csim report
gcc -std=c11 -DWHET_SIMULATION -fsyntax-only project/odd.c || fail "the project's host does not build"

# Existing source, in a folder whose name means something to the shell, C and the linker.
folder=$'a, "b" \'$(touch obeyed)\' ??/\\'
mkdir -p "$folder"
echo 'void odd(long n, float *y) { while (n--) y[n] = 1; }' >"$folder/"$'odd "\r.c'
native() {
  sed "/^k:schedule/d; s/^return k/k:native($1)\n&/" odd.lua >"$folder/native.lua"
}
native '"c", {file = "odd \\"\\r.c", flags = {"-L.", "-DTEXT=it'"'"'s; touch obeyed"}}'
expect 0 whet export "$folder/native.lua" --out native --json
(cd native && sh -ec "$(jq -r .build ../out)") || fail "the export of existing source does not build"

# What cannot stay text is refused.
native '"hls", {file = "odd \\"\\r.c", flags = {"-DA=[exec touch obeyed]"}}'
expect 2 whet check "$folder/native.lua" --target fpga:kv260
has err "native.lua:[0-9]+: the flag .* the vendor's scripts would obey"
sed 's/"=1+1"/"caf\\xE9"/' odd.lua >latin.lua
expect 2 whet space latin.lua
has err "latin.lua:[0-9]+: a value of knob 'way' is not UTF-8"

[[ -z $(find . -name obeyed) ]] || fail "some text was run as a command"
