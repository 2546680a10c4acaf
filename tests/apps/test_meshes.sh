#!/usr/bin/env bash
# Every way to sum shared nodes, on a mesh numbered at random, where even one element's points meet.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
export OMP_WAIT_POLICY=passive

# Modules beside a kernel come before the shipped ones.
cp -r "$TEST_SOURCE_DIR"/kernels/specfem{,/sem_*.lua} .
sed -i 's/node % nglob/math.random(nglob) - 1/' specfem/mesh.lua
has specfem/mesh.lua 'math\.random'

# scrambled KERNEL SIZES OPTIONS...: all the variants that the options leave must be right.
scrambled() {
  expect 0 whet check "$1.lua" --size "$2" --budget 100 --json "${@:3}"
  holds '[.variants[].status] | unique == ["ok"]'
}

methods() {
  holds "[.variants[].knobs.shared] | unique == $1"
}

one_form=(--knob 'lanes=8,ahead=1,follow=rows')
WHET_CC=gcc scrambled sem_acoustic nspec=203,nglob=3001 --threads 3 "${one_form[@]}"
methods '["atomic", "colour", "owner", "private", "serial"]'

[[ ${WHET_TEST_FULL:-} == 1 ]] || exit 0

for kernel in sem_acoustic sem_elastic; do
  for sizes in nspec=1,nglob=1 nspec=203,nglob=3001; do
    scrambled $kernel $sizes --threads 3 "${one_form[@]}"
  done
  scrambled $kernel nspec=203,nglob=3001 --target opencl "${one_form[@]}"
  # Oclgrind is no processor, so it gets the variants of a GPU.
  OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so \
    scrambled $kernel nspec=7,nglob=301 --target opencl
  methods '["atomic", "colour", "serial"]'
  holds 'any(.variants[].knobs; .points == 5 and .elements == 5)'
done
