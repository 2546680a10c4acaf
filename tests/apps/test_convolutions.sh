#!/usr/bin/env bash
# BigDFT's kernels down to one point, and their schedules for GPUs on a simulated one.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

passes=(magic_{per,per_t,grow,shrink} analysis_{per,shrink} synthesis_{per,grow})
operators=(magic3d_per kinetic_{per,slab,per_energy})
lines=("n=1,ndat=1" "n=3,ndat=17" "n=7,ndat=9" "n=173,ndat=3" "n=2,ndat=131")
grids=("n1=9,n2=1,n3=17" "n1=35,n2=3,n3=2" "n1=2,n2=19,n3=5" "n1=1,n2=1,n3=1")
budget=1
[[ ${WHET_TEST_FULL:-} != 1 ]] || budget=8

passes_check() {
  expect 0 whet check "$@" --budget $budget --json
  holds '.best.validated'
}

# at_sizes TARGET KERNEL SIZES...: at one of the sizes, or in the full run at all.
turn=0
at_sizes() {
  local target=$1 kernel=$2 sizes chosen=("${@:3}")
  [[ ${WHET_TEST_FULL:-} == 1 ]] || chosen=("${chosen[turn++ % ${#chosen[@]}]}")
  for sizes in "${chosen[@]}"; do
    passes_check "$kernel" --target "$target" --size "$sizes"
  done
}

all_at_sizes() {
  for kernel in "${passes[@]}"; do at_sizes "$1" "$kernel" "${lines[@]}"; done
  for kernel in "${operators[@]}"; do at_sizes "$1" "$kernel" "${grids[@]}"; done
}

for n in 1 3; do
  expect 0 whet check "$TEST_SOURCE_DIR/tests/apps/kernels/wavelets.lua" --size n=$n \
    --knob side=right --budget 1 --json
  holds '.best.validated and .best.knobs.side == "right"'
done

all_at_sizes cpu
[[ ${WHET_TEST_FULL:-} != 1 ]] || all_at_sizes fpga:u280

# Oclgrind is no processor to whet, so it gets the variants that a GPU would.
export OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so OCLGRIND_LOCAL_MEM_SIZE=49152
[[ -f $OCL_ICD_VENDORS ]] || skip "Oclgrind is not installed"
for kernel in "${passes[@]}" "${operators[@]}"; do
  passes_check "$kernel" --target opencl --data "$TEST_SOURCE_DIR/kernels/golden/$kernel"
done
[[ ${WHET_TEST_FULL:-} != 1 ]] || all_at_sizes opencl
