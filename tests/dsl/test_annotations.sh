#!/usr/bin/env bash
# dsl/lua/whet/meta.lua has every binding and every option that C defines, and no others.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
library=$TEST_SOURCE_DIR/dsl/lua/whet

# fields CLASS...
fields() {
  awk -v classes=" $* " '/^---@class/ { sub(":", "", $2); wanted = index(classes, " " $2 " ") }
    wanted && /^---@field [a-z]/ { sub("[?]", "", $2); print $2 }' "$library/meta.lua"
}

# options ALIAS, or the field of a method whose options are spelt in place.
options() {
  grep -E "^---@(alias whet.|field )$1 " "$library/meta.lua" | grep -o '{.*}' |
    grep -oE '[a-z_]+\??:' | tr -d '?:'
}

# listed STATEMENT: the names that whet offers when a schedule makes this mistake.
listed() {
  cat >probe.lua <<END
local whet = require "whet"
local k = whet.kernel "probe"
local y = k:output("y", whet.f32, {8})
k:algorithm(function() for i in whet.loop("i", 0, 8) do y[i] = 1 end end)
local function names(t) local all = {} for name in pairs(t) do all[#all + 1] = name end return all end
local function list(t) error("there are: " .. table.concat(names(t), ", ")) end
k:schedule("fpga", {apply = function(s, _, target) $1 end})
return k
END
  expect 2 whet show probe.lua --target fpga:kv260
  head -n 1 err | sed -E 's/.*((there|choices) are:?|it has) //' | grep -oE '[a-z_0-9]+'
}

same() {
  local real
  real=$(listed "$1")
  diff <(sort -u <<<"$real") <(sort -u) >out || fail "the annotations (>) differ from '$1' (<)"
}

{ fields whet && sed -n 's/^function whet\.\([a-z_]*\).*/\1/p' "$library/init.lua"; } | same 'list(whet)'
fields whet.Kernel | same 'k:none()'
fields whet.Schedule | same 's:none()'
fields whet.Target | same 'list(target)'
fields whet.Resources | same 'list(target.resources)'
fields whet.Bank | same 'list(target.banks[1])'
fields whet.Type | same 'print(whet.f32.none)'
fields whet.LoopHandle | same 'print(s:loop("i").none)'
fields whet.Staging | same 's:stage(y, "i", {none = 1})'
options Split | same 's:split("i", {none = 1})'
options Peel | same 's:peel("i", {none = 1})'
options Hints | same 's:prefetch(y, "i", 1, {none = 1})'
options Reduce | same 's:parallel("i", {none = 1})'
options Interval | same 's:pipeline("i", {none = 1})'
options Partition | same 's:partition(y, {none = 1})'
options replicate | same 's:replicate("i", {none = 1})'
options assume | same 's:assume{none = 1}'
options Port | same 's:port(y, "axi", {none = 1})'

command -v lua-language-server >/dev/null || {
  echo "skipped: the rest needs lua-language-server"
  exit 0
}
expect 0 whet new editor/starter
sed 's/s:unroll(vector)/s:unrol(vector)/; s/"group.y"/"group.w"/; s/whet.padded(x, 0)/whet.padded(0)/' \
  editor/starter.lua >editor/mistaken.lua
lua-language-server --check editor --check_format=json --check_out_path="$scratch/out" \
  --logpath="$scratch/log" --metapath="$scratch/meta" >err 2>&1 || true
holds 'length == 1 and (keys[0] | endswith("mistaken.lua")) and
       ([.[][].code] | sort) == ["param-type-mismatch", "param-type-mismatch", "undefined-field"]'
