#!/usr/bin/env bash
# Shipped kernels against the outputs of the original routines.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

golden=$TEST_SOURCE_DIR/kernels/golden
opencl=$(whet targets --json | jq 'any(.target == "opencl:0")')
$opencl || echo "skipping opencl: there is no device"

# agrees KERNEL CPU OPENCL FPGA: so many variants on each target give the original's outputs.
agrees() {
  local kernel=$1 target budget
  for target in cpu opencl fpga:u280; do
    shift
    budget=$1
    [[ ${WHET_TEST_FULL:-} != 1 ]] || budget=30
    ((budget > 0)) || continue
    [[ $target != opencl ]] || $opencl || continue
    expect 0 whet check "$kernel" --data "$golden/$kernel" --target $target --budget "$budget" --json
    holds '.best.validated'
  done
}

agrees laplace 2 1 1
for kernel in magic_per synthesis_grow kinetic_slab; do
  agrees $kernel 1 1 1
done
for kernel in magic_{per_t,grow,shrink} analysis_{per,shrink} synthesis_per magic3d_per kinetic_per{,_energy}; do
  agrees "$kernel" 1 0 1
done
agrees sem_elastic 1 1 1
agrees sem_acoustic 2 1 1
agrees newmark_predict 2 1 1

if command -v gfortran >/dev/null; then
  kernels=(magic3d_per)
  [[ ${WHET_TEST_FULL:-} != 1 ]] || kernels=("$golden"/*/)
  for kernel in "${kernels[@]}"; do
    kernel=$(basename "$kernel")
    expect 0 whet check "$kernel" --data "$golden/$kernel" --lang fortran --budget 1
  done
fi

# What `run` writes serves as expected values.
mkdir data
cp "$golden"/laplace/{src,dst}.npy data
expect 0 whet run laplace --data data --out data
cmp <(tail -c 1000 data/dst_out.npy) <(tail -c 1000 "$golden/laplace/dst_out.npy")
expect 0 whet check laplace --data data --budget 1
cp data/src.npy data/dst_out.npy
expect 1 whet check laplace --data data --budget 1
has out 'dst'
