#!/usr/bin/env bash
# Several kernels as one library, for several instruction sets, built by CMake.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/kernels/* .
export WHET_CC=gcc OMP_WAIT_POLICY=passive

refused() {
  expect 2 whet export "${@:2}" --out refused
  has err "$1"
  [[ ! -e refused ]] || fail "a refused export wrote files"
}
refused "two kernels of this library would be 'scale'" scale.lua scale.lua
refused "none of these kernels has a size 'm'" scale.lua sums.lua --size m=3
refused "none of these kernels has a knob 'tiles'" scale.lua sums.lua --knob tiles=8
refused "'sums' is none of these kernels" scale.lua sums.lua --size sums.n=3
refused "scale has no size 'rows'" scale.lua sums.lua --size scale.rows=3
refused "--name cannot be '../up'" scale.lua --name ../up
refused "--suffix cannot be ' x'" scale.lua --suffix ' x'

sets=()
if [[ $(uname -m) == x86_64 ]]; then
  sets=(--isa 'sse2,avx2')
  refused "no instruction set 'avx3'" scale.lua --isa avx3
  expect 2 whet tune scale.lua "${sets[@]}"
  has err 'only .export. takes several'
  expect 0 whet tune sums.lua --isa sse2 --size rows=2,n=9 --budget 1 --json
  holds '.best.knobs.lanes == 2'
fi

expect 0 whet export scale.lua sums.lua --name both --out 'a library' "${sets[@]}" --json \
  --size n=9,rows=2,scale.n=40 --knob tile=16,32,vector=true
holds '[.kernels[].function] == ["scale", "row_sums"]'
holds '.kernels[0].versions[0] | .sizes == {n: 40} and .knobs.tile == 16'
holds '.kernels[1].versions[0].sizes == {rows: 2, n: 9}'
if ((${#sets[@]})); then
  holds '[.kernels[1].versions[] | select(.sizes) | [.isa, .knobs.lanes, .tuned]]
         == [["avx2", 4, false], ["sse2", 2, true]]'
fi

# One library from the files above, and one that the build exports for itself.
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.20)
project(user C)
add_compile_options(-Wall -Wextra -Wmissing-prototypes -Werror)
add_subdirectory("a library")
include("$TEST_SOURCE_DIR/cmake/whet.cmake")
whet_add_kernel(plain KERNELS sums.lua PLAIN)
find_package(Threads)
add_executable(threads threads.c)
target_link_libraries(threads both plain Threads::Threads)
END
expect 0 cmake -S . -B build -G Ninja -DWHET_EXECUTABLE="$TEST_BUILD_DIR/whet"
expect 0 cmake --build build
expect 0 build/threads
expect 0 cmake --build build
lacks out Exporting
touch factor.lua
expect 0 cmake --build build
has out Exporting

if ((${#sets[@]})); then
  expect 0 objdump -d 'build/a library/CMakeFiles/both.dir/sums_sse2.c.o'
  lacks out '[yz]mm'
  expect 0 objdump -d 'build/a library/CMakeFiles/both.dir/sums_avx2.c.o'
  has out ymm
  lacks out zmm
  # The narrower code alone is linked, so it is what runs.
  expect 0 cc -O2 -DWHET_VECTOR_BYTES=16 -I 'a library' -I build/whet/plain threads.c \
    'a library'/{scale,sums}{,_sse2}.c build/libplain.a -pthread -o narrow
  expect 0 ./narrow
fi

# The user's own CMakeLists.txt stays.
expect 0 whet export sums.lua --plain --out .
has CMakeLists.txt 'project\(user'
has row_sums_plain.cmake 'add_library\(row_sums_plain'

echo 'whet_add_kernel(card KERNELS sums.lua TARGET fpga:u280)' >>CMakeLists.txt
expect 1 cmake -S . -B build
has err 'builds for cpu, opencl'
