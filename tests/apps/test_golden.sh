#!/usr/bin/env bash
# Shipped kernels against the outputs of the original routines.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

golden=$TEST_SOURCE_DIR/kernels/golden
[[ -d $golden ]] || golden=$TEST_SOURCE_DIR/../shared/kernels/golden
[[ -d $golden ]] || skip "there is no golden data"

budget=4
[[ ${WHET_TEST_FULL:-} != 1 ]] || budget=100
for kernel in magic_per laplace; do
  expect 0 whet check $kernel --data "$golden/$kernel" --budget $budget --json
  holds '.best.validated'
done

# What `run` writes serves as expected values.
mkdir data
cp "$golden"/laplace/{src,dst}.npy data
expect 0 whet run laplace --data data --out data
cmp <(tail -c 1000 data/dst_out.npy) <(tail -c 1000 "$golden/laplace/dst_out.npy")
expect 0 whet check laplace --data data --budget 1
cp data/src.npy data/dst_out.npy
expect 1 whet check laplace --data data --budget 1
has out 'dst'
