#!/usr/bin/env bash
# The exported code builds and runs, from C, Fortran and CMake, and on a device.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

sizes='enum { m = 2, n = 2, k = 2, steps = 3 };'

example_c() {
  if grep -q _enqueue "$1"; then
    on_device "$1"
  else
    program "$sizes float a[4] = {0}, b[4] = {0}, c[4];" "$1" >call.c
    expect 0 cc -fopenmp -march=native -Ituned call.c tuned/gemm_f32.c -lm -o call
  fi
  expect 0 ./call
}

on_device() {
  expect 0 whet export gemm_f32 --target opencl --out device
  program "$sizes
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    cl_device_id devices[64];
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, devices[0], 0, NULL);
    cl_mem a = clCreateBuffer(context, 0, 16, NULL, NULL), b = a;
    cl_mem c = clCreateBuffer(context, 0, 16, NULL, NULL);" "$1" >call.c
  expect 0 cc -include device/gemm_f32.h call.c device/gemm_f32.c -lOpenCL -o call
}

example_fortran() {
  sed '/^call/i integer, parameter :: m = 2, n = 2, k = 2\nreal :: a(2, 2) = 0, b(2, 2) = 0, c(2, 2)
       $a end' "$1" >call.f90
  expect 0 gfortran -fopenmp -march=native tuned/gemm_f32_module.f90 call.f90 tuned/gemm_f32.c -o call
  expect 0 ./call
}

example_cmake() {
  mkdir project
  echo 'return require("bigdft.pass")("filter", "wavelet", "grow", "forward")' >project/filter.lua
  echo 'int main(void) { return 0; }' >project/main.c
  whet_DIR=$TEST_BUILD_DIR cmake_project C <(echo 'add_executable(program main.c)') \
    <(sed 's/TUNE 30s/TUNE 1/' "$1")
}

slow_page
requires gfortran
stand_in whet small_whet.sh
run_page
