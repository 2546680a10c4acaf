#!/usr/bin/env bash
# `whet new` writes a kernel that tunes as it is, and writes over nothing.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

expect 0 whet new "my work/first-try"
has out "whet tune 'my work/first-try.lua'"
[[ -s "my work/.whet/whet/meta.lua" ]] || fail "the annotations are missing"
jq -e '."workspace.library" == [".whet"]' "my work/.luarc.json" >/dev/null || fail "no settings"
budget=(--budget 1 --size "m=3,n=37")
targets=(cpu)
if [[ ${WHET_TEST_FULL:-} == 1 ]]; then
  budget=(--strategy exhaustive --size "m=5,n=131")
  targets+=(fpga:kv260)
  whet targets | grep -q opencl:0 && targets+=(opencl)
fi
for target in "${targets[@]}"; do
  [[ $target != fpga:* ]] || budget[0]=--budget budget[1]=20
  expect 0 whet tune "my work/first-try.lua" --target "$target" "${budget[@]}" --json
  holds '.kernel == "first_try" and all(.variants[]; .status == "ok" or .basis == "model")'
done

echo mine | tee taken.lua .luarc.json >/dev/null
ln -s nowhere link.lua
for name in taken taken.lua link; do
  expect 2 whet new $name
  has err "^whet: (taken|link).lua: this file exists"
done
[[ ! -e .whet && ! -e nowhere ]] || fail "a refused call has left files"
expect 0 whet new free --json
holds '. == {"kernel": "free", "file": "free.lua"}'
has err 'luarc.json is left as it is'
[[ $(cat taken.lua .luarc.json) == $'mine\nmine' ]] || fail "a file was written over"

for name in 3d "" . folder/ "$(printf 'long%.0s' {1..20})"; do
  expect 2 whet new "$name"
  has err 'cannot name a kernel'
done
expect 2 whet new taken.lua/inside
has err 'cannot make this folder'
