#!/usr/bin/env bash
# The examples of the manual's pages run as printed, at a small scale. Those of the pages that
# teach the language, import, porting and the library are run by the tests of those parts.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
unset WHET_DB

mkdir bin
ln -s "$TEST_SOURCE_DIR/tests/docs/small_whet.sh" bin/whet
PATH=$scratch/bin:$PATH

run_blocks() {
  for block in "$@"; do
    expect 0 bash -e "$block"
  done
}

run_page() {
  extract_examples "$1"
  run_blocks "$1"/*.sh
}

run_page report
has magic_per.html '"kernel":"magic_per"'
run_page database
has out '^  ok .* measured '

[[ ${WHET_TEST_FULL:-} == 1 ]] || exit 0

# The first block of a page in some language.
example() {
  local blocks=("$1"/*."$2")
  cat "${blocks[${3:-0}]}"
}

for page in automatic measuring; do
  run_page $page
done
EXAMPLE_BUDGET=2 run_page command-line
extract_examples kernels
ln -s "$TEST_SOURCE_DIR/kernels/golden" kernels/golden
run_blocks kernels/*.sh
example kernels lua >analysis_grow.lua
expect 0 whet check analysis_grow.lua --size n=9,ndat=5

extract_examples search
example search csv | tee gemm_a100.csv >gemm_h100.csv
echo '{"ConfigurationSpace": {"TuningParameters": [{"Name": "a", "Values": "[1, 2]"}]}}' >gemm.T1.json
expect 0 whet tune gemm_f32 --size m=8,n=8,k=8 --threads 1 --db small.db
expect 0 whet results --db small.db --out gemm.T4.json
run_blocks search/*.sh

# A fragment's directives go before the function that holds its statements.
wrap() {
  grep '^#' <<<"$2" || true
  echo "int main(void) { $1"
  grep -v '^#' <<<"$2"
  echo "return status; }"
}
product='enum { m = 2, n = 2, k = 2 }; float a[4] = {0}, b[4] = {0}, c[4];'

run_page export
wrap "$product" "$(example export c)" >call.c
expect 0 cc -fopenmp -march=native -Ituned call.c tuned/gemm_f32.c -lm -o call
expect 0 ./call
{
  example export fortran | sed '/^call/i integer, parameter :: m = 2, n = 2, k = 2\nreal :: a(2, 2) = 0, b(2, 2) = 0, c(2, 2)'
  echo end
} >call.f90
expect 0 gfortran -fopenmp -march=native tuned/gemm_f32_module.f90 call.f90 tuned/gemm_f32.c -o call
expect 0 ./call
mkdir project
sed 's/"analysis_grow"/"filter"/' analysis_grow.lua >project/filter.lua
echo 'int main(void) { return 0; }' >project/main.c
{
  printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(example C)' 'add_executable(program main.c)'
  example export cmake | sed 's/TUNE 30s/TUNE 1/'
} >project/CMakeLists.txt
expect 0 cmake -S project -B project/build -Dwhet_DIR="$TEST_BUILD_DIR"
expect 0 cmake --build project/build

EXAMPLE_BUDGET=2 run_page fpga
wrap "$product int status = 0;" "$(example fpga c)" >card.c
expect 0 cc -fsyntax-only -Igemm card.c
extract_examples fpga-model
run_blocks fpga-model/01.sh
for board in fpga-model/*.lua; do
  expect 0 whet show laplace --target "fpga:$board" --stage model
done

extract_examples devices
run_blocks devices/01.sh
if whet targets | grep -q opencl:0; then
  awk '/^```$/ { inside = 0 } inside; /^```lua$/ { inside = 1 }' "$TEST_SOURCE_DIR/README.md" |
    sed 's/"axpy"/"saxpy"/' >saxpy.lua
  expect 0 whet export saxpy.lua --target opencl --out .
  wrap 'cl_command_queue queue = 0; cl_mem x = 0, y = 0; int steps = 1, n = 1, a = 1;' \
    "#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include \"saxpy.h\"
$(example devices c)" >app.c
  expect 0 sh -c "$(example devices sh 1 | head -n 1)"
fi
[[ ! -e unrun ]] || cat unrun
