#!/usr/bin/env bash
# results/update.sh [GROUP...] [-- OPTIONS]: runs the benchmark for each group, by default for all
# that need no GPU, and writes results/GROUP.txt. OPTIONS go to the benchmark. The winners
# replace those of like devices in results/knobs.jsonl, from which whet takes first guesses.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

bigdft=(magic analysis synthesis kinetic)
convolutions=(magic_{per,per_t,grow,shrink} analysis_{per,shrink} synthesis_{per,grow} magic3d_per
  kinetic_{per,slab,per_energy})
forces="sem_elastic-one sem_acoustic-one newmark_predict-one"
declare -A cases=(
  [products]="gemm_f32-square gemm_f32-shape gemm_f64-square gemm_f64-shape gemm_means --budget 6s --rounds 9"
  [bigdft]="${convolutions[*]/%/-one} ${convolutions[*]/%/-small} --budget 6s --rounds 9 --timeout 120"
  [specfem]="$forces --budget 15s --rounds 9"
  ["specfem-avx512"]="sem newmark --budget 15s --rounds 9"
  [threads]="two --budget 6s --rounds 9"
  [stencil]="laplace-one --budget 15s"
  [elsewhere]="elsewhere --budget 8s"
  [patient]="patient --rounds 45"
  [polybench]="polybench chain --budget 10s --rounds 3"
  [scaling]="scaling"
  [tuner]="variants memory choices search spaces"
  [library]="tasks ranks spread"
  ["library-pocl"]="host --target opencl --rounds 45"
  [fpga]="fpga"
  [pocl]="--target opencl --budget 30s"
  ["cuda-products"]="gemm laplace --target cuda --budget 24 --rounds 9"
  ["cuda-bigdft"]="${bigdft[*]} --target cuda --budget 24 --rounds 9"
  ["cuda-specfem"]="sem newmark --target cuda --budget 6 --rounds 9"
  ["cuda-polybench"]="polybench --target cuda --budget 12 --rounds 5"
  ["cuda-variants"]="variants --target cuda"
  ["opencl-gpu"]="gemm_f32-deep magic_per laplace sem_elastic --target opencl:1 --budget 4 --rounds 9"
  ["opencl-variants"]="variants --target opencl:1"
)

groups=()
while (($#)) && [[ $1 != -- ]]; do
  if [[ ! -v cases[$1] ]]; then
    echo "update.sh: there is no group '$1'; give some of: ${!cases[*]}" >&2
    exit 2
  fi
  groups+=("$1")
  shift
done
((${#groups[@]})) || groups=(products bigdft specfem threads stencil elsewhere patient polybench
  scaling tuner library library-pocl fpga pocl)

winners=$(mktemp)
trap 'rm -f "$winners"' EXIT
for group in "${groups[@]}"; do
  cp results/knobs.jsonl "$winners"
  read -ra words <<<"${cases[$group]} ${*:2}"
  {
    echo "./run bench ${words[*]}"
    ./run bench "${words[@]}" --knobs "$winners"
  } | tee "results/$group.txt"
  jq -cs 'reverse | unique_by([.kernel, .kind, .threads, .sizes])[]' "$winners" >results/knobs.jsonl
done
