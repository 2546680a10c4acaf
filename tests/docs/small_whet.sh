#!/usr/bin/env bash
# Takes whet's place for the manual's examples, and runs each with a small budget and small sizes.
set -euo pipefail

words=()
for word in "$@"; do
  # 2048 becomes 20.
  while [[ ${previous:-} == --size && $word =~ (.*=[2-9][0-9]|.*=1[0-9][0-9])[0-9]+(,.*)?$ ]]; do
    word=${BASH_REMATCH[1]}${BASH_REMATCH[2]}
  done
  words+=("$word") previous=$word
done
if [[ $1 =~ ^(tune|sweep|check|export|show)$ && ! $* =~ --size|--data ]]; then
  [[ ! $* =~ \ gemm_f32 ]] || words+=(--size "m=32,n=32,k=32")
  [[ ! $* =~ \ magic_per ]] || words+=(--size ndat=8)
fi
[[ ! $1 =~ ^(tune|sweep|check)$ ]] || words+=(--budget "${EXAMPLE_BUDGET:-1}")
[[ ${WHET_TEST_FULL:-} == 1 ]] || export WHET_ROOFLINE=0
exec "$TEST_BUILD_DIR/whet" "${words[@]}"
