#!/bin/bash
# Each case of the passes runs against its unscheduled algorithm, at primes or one past a tile, and
# in the full run at both and at 1.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

awkward=("m=7,n=13" "m=5,n=9" "m=1,n=1")
has_opencl=$(whet targets | grep -c 'opencl:0' || true)
turn=0
for kernel in "$TEST_SOURCE_DIR"/tests/core/cases/*.lua; do
  case ${kernel##*/} in
  case.lua) continue ;;
  gpu-*) target=opencl ;;
  fpga-*) target=fpga:u280 ;;
  *) target=cpu ;;
  esac
  [[ $target != opencl ]] || ((has_opencl)) || continue
  chosen=("${awkward[turn++ % 2]}")
  [[ -z ${WHET_TEST_FULL:-} ]] || chosen=("${awkward[@]}")
  for sizes in "${chosen[@]}"; do
    expect 0 whet check "$kernel" --target "$target" --size "$sizes" --budget 1 --json
    holds '.variants[0].status == "ok"'
  done
done
