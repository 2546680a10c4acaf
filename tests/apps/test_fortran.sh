#!/usr/bin/env bash
# Kernels as Fortran, and Fortran programs that call exports.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
command -v gfortran >/dev/null || skip "there is no gfortran"
cp "$TEST_SOURCE_DIR"/tests/apps/kernels/* .
export OMP_WAIT_POLICY=passive
strict=(-std=f2008 -pedantic -Wall -Wno-intrinsic-shadow -Werror)

expect 2 whet show scale.lua --lang cobol
has err "--lang cannot be 'cobol'; give c or fortran"
expect 2 whet show scale.lua --lang fortran --target fpga:u280
has err 'for the target cpu'
WHET_FC=no-such-compiler expect 2 whet export scale.lua --lang fortran --out missing
has err 'install gfortran'
[[ ! -e missing ]] || fail "an export that was not validated wrote files"

# The schedule is there: threads, a staged tile, and unrolled rows that share one loop over lanes.
expect 0 whet show magic_per --lang Fortran --size n=32,ndat=64 --knob lines=16,lanes=8,rows=2
has out '^ *![$]omp parallel do .*private\(x_tile'
has out '^ *![$]omp simd simdlen\(8\)'
has out 'real\(f64\) :: x_tile\(0:15, '
has out 'intent\(in\) :: x\(0:31, 0:63\)'
expect 0 whet show magic_per --lang fortran --stage simd

expect 0 whet export operators.lua --lang fortran --out operators
expect 0 gfortran "${strict[@]}" -fsyntax-only operators/*.f90
sed -i 's/1, 1000 do/1, 70000 do/; s/{10, 100}/{700, 100}/' operators.lua
expect 1 whet show operators.lua --lang fortran
has err "operators.lua:[0-9]+: in Fortran a constant has at most 65535 elements; make 'do' an input"

# Each language has its own winner.
expect 0 whet tune scale.lua --lang fortran --size n=40 --knob vector=true --budget 2 --json
holds 'all(.variants[]; .status == "ok" and (.knobs | keys) == ["tile", "vector"])'
expect 0 whet best scale.lua --lang fortran --size n=40
expect 1 whet best scale.lua --size n=40
expect 0 whet results
has out ', in Fortran, threads='
expect 0 whet run scale.lua --lang fortran --size n=40 --out ran --json
holds '.tuned and .validated'

expect 0 whet export scale.lua sums.lua --name both --lang fortran --out fortran --json
holds '[.kernels[0].versions[] | [.sizes.n, .tuned]] == [[40, true], [null, true]]'
holds '.files[1:4] == ["fortran/scale.f90", "fortran/sums.f90", "fortran/both_module.f90"]'
for threads in -fopenmp -fno-openmp; do
  expect 0 gfortran "${strict[@]}" $threads -fcheck=bounds fortran/*.f90 caller.f90 -o caller
  expect 0 ./caller
done
expect 1 ./caller with a bad size
has err 'scale: a size is out of range'
rm ./*.mod

sed 's/kernel "scale"/kernel "Scale"/' scale.lua >capital.lua
expect 2 whet export scale.lua capital.lua --out refused
has err "two kernels of this library would be 'Scale'"

# A project in Fortran alone, on a library in C, and on one in Fortran that its build exports.
WHET_CC=gcc expect 0 whet export scale.lua sums.lua --name both --out 'in c'
mkdir own
cat >own/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.20)
project(own Fortran)
include("$TEST_SOURCE_DIR/cmake/whet.cmake")
whet_add_kernel(both KERNELS ../scale.lua ../sums.lua LANG fortran)
add_executable(caller ../caller.f90)
target_link_libraries(caller both)
END
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.20)
project(user Fortran)
add_subdirectory("in c" library)
add_executable(caller caller.f90)
target_link_libraries(caller both)
END
for project in . own; do
  expect 0 cmake -S $project -B $project/build -G Ninja -DWHET_EXECUTABLE="$TEST_BUILD_DIR/whet"
  expect 0 cmake --build $project/build
  expect 0 $project/build/caller
done
