#!/usr/bin/env bash
# Runs clang-tidy on every C and C++ file, after a build with the tests into build/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

headers=$(mktemp -d)
trap 'rm -rf "$headers"' EXIT
export WHET_DB=$headers/whet.db WHET_CACHE=${WHET_TEST_CACHE:-$headers/cache} WHET_LOCK=$headers/lock

# each ARGS...: xargs on all cores, without clang-tidy's counts of what it has left unsaid.
each() {
  xargs -d '\n' -P "$(nproc)" "$@" 2>&1 | sed '/^[0-9]* warnings\? generated\.$/d'
}

# tidy ARGS...: takes the files on standard input.
tidy() {
  each -I % clang-tidy --quiet % "$@"
}

jq -r --arg root "$PWD/" '.[].file | ltrimstr($root) | select(startswith("build/") | not)' \
  build/compile_commands.json | sort -u >"$headers/built"
each -n 16 clang-tidy --quiet -p build <"$headers/built"

# The rest are built by an application or a test, against headers that whet writes.
generate() {
  local output
  output=$(build/whet export "$@" 2>&1) || { echo "$output" && return 1; }
}
# With the compiler and the sizes of the test apps/specfem, so that they share their builds.
export WHET_CC=gcc
specfem=(newmark_predict sem_elastic apps/specfem/newmark_correct.lua --size "nspec=729,nglob=50653")
kernels=tests/apps/kernels
cp tests/apps/native/{declare.lua,scale.cpp} "$headers"
cat >"$headers/design.lua" <<'LUA'
local whet = require "whet"
local k, n, a, x, y = require "declare"{formula = true}
k:native("hls", {file = "scale.cpp", entry = "top", knobs = {EXTRA = {0}},
                 args = function() return {y, x, n // 4, {a, whet.f32}, {scratch_bytes = 8}} end})
return k
LUA
generate "${specfem[@]}" --plain --name plain --out "$headers/cpu"
generate "${specfem[@]}" --name tuned --out "$headers/cpu"
generate "${specfem[@]}" --target opencl --name tuned --out "$headers/opencl"
generate $kernels/scale.lua --out "$headers/tests"
generate $kernels/{scale,sums}.lua --name both --out "$headers/tests"
generate $kernels/sums.lua --plain --name plain --out "$headers/tests"
generate "$headers/design.lua" --target fpga:u280 --out "$headers/design"

git ls-files --cached --others --exclude-standard '*.c' | sort |
  comm -23 - "$headers/built" >"$headers/rest"
grep '^apps/' "$headers/rest" | grep -v _opencl |
  tidy -- -I "$headers/cpu" -DELEMENTS=2 -fopenmp -idirafter "$(clang-19 -print-resource-dir)/include"
grep '^apps/.*_opencl' "$headers/rest" | tidy -- -I "$headers/opencl" -DOPENCL_DEVICE=0
cuda=${CUDA_HOME:-/usr/local/cuda}/include
unchecked='^apps/'
if [[ ! -e $cuda/cuda.h ]]; then
  echo "There is no $cuda/cuda.h, so the stand-in for CUDA's driver is left out."
  unchecked+='|/cuda_driver/stand_in\.c$'
fi
grep -vE "$unchecked" "$headers/rest" |
  tidy -- -D_GNU_SOURCE -I . -I runtime -I "$headers/tests" -isystem /usr/include/xrt -isystem "$cuda"
git ls-files 'tests/*.cpp' |
  tidy -- -isystem "$headers/design/test/include" -DEXTRA=0 -DTOP='(+[](int) {})'

halide=/usr/include/halide14
if [[ -e $halide/Halide.h ]]; then
  git ls-files 'apps/*.cpp' | tidy -- -std=c++17 -isystem $halide
else
  echo "There is no $halide/Halide.h, so the benchmark's program for Halide is left out."
fi
