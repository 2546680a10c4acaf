#!/usr/bin/env bash
# What cannot be imported is named with its file and line, and nothing is written.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
echo 'kept' >kernel.lua

# stops STATUS PATTERN FILE [OPTION...]
stops() {
  expect "$1" whet import "${@:3}" --out kernel.lua
  has err "$2"
  [[ $(<kernel.lua) == kept ]] || fail "the kernel file was written"
}

# refused FILE PATTERN LINE...: the construct is on the second line.
refused() {
  printf '%s\n' "${@:3}" >"$1"
  stops 2 "^whet: $1:2: $2" "$1" --entry f
}

refused a.c 'goto cannot' 'void f(int *a) {' 'if (a[1]) goto end;' 'a[0] = 1; end:; }'
refused a.c "a call of 'g', whose body" 'int g(int); void f(int *a) {' 'a[0] = g(a[1]); }'
refused a.c "recursion.* in 'g'" 'int g(int n) {' 'return n ? g(n - 1) : 0; }' \
  'void f(int *a) { a[0] = g(a[1]); }'
refused a.c "the function 'memset'" '#include <string.h>' 'void f(int *a) { memset(a, 0, 8); }'
refused a.c 'inline assembly' 'void f(int *a) {' '__asm__(""); a[0] = 1; }'
refused a.c "the type 'float \*\*' of 'a'" 'void f(int n,' 'float **a) { a[0][n] = 1; }'
refused a.c "reading 'a' through the type 'int \*'" 'void f(float *a) {' '*(int *)a += 1; }'
refused a.c "pointing 'p' into a second array" 'void f(int *a, int *b) { int *p = a;' \
  'if (b[0]) p = b;' 'p[1] = 1; }'
refused a.c "the static variable 'calls'" 'void f(int *a) {' 'static int calls;' 'a[0] = calls++; }'
refused a.c "the type 'Both \*'" 'typedef union { int i; float x; } Both;' \
  'void f(Both *a) { a->i = 1; }'
refused a.c "the static variable 'far'" 'void f(int *a) {' 'extern const int far;' 'a[0] = far; }'
refused a.c 'a cast that changes rows' 'void f(int n, int m, int a[n][m]) {' \
  '((int (*)[n])a)[1][0] = 1; }'
refused a.cl "a call of 'length_of', whose body" 'float length_of(float x);' \
  'kernel void f(global float *a) { a[0] = length_of(a[1]); }'
refused a.c "use of undeclared identifier 'SCALE'.*-D" 'void f(int *a) {' 'a[0] = SCALE; }'
refused a.cl 'a barrier in a loop whose length may differ' 'kernel void f(global int *a) {' \
  'for (int i = 0; i < get_local_id(0); i++) barrier(CLK_LOCAL_MEM_FENCE);' 'a[0] = 1; }'
refused a.cl "the function 'printf'" 'kernel void f(global int *a) {' 'printf("%d", a[0]++); }'
refused a.cl "the argument 'picture'" 'kernel void f(global float4 *a,' \
  'read_only image2d_t picture) { a[0] = read_imagef(picture, (int2)(0, 0)); }'

cp "$TEST_SOURCE_DIR/tests/import/sources/plain.cl" .
stops 2 'choose with --entry among product, smooth,' plain.cl
stops 2 "shape names 'lift'.*left, right, result" plain.cl --entry product --shape lift=rows
WHET_LIBCLANG=$PWD/missing.so stops 2 'install the package libclang-19-dev' plain.cl
expect 2 whet import plain.cl --entry product --out plain.cl
has err 'names the source itself'
cp plain.cl plain.cu
stops 2 'only C and OpenCL C' plain.cu

# The check can fail: only the compiler that builds the original optimises.
printf '%s\n' 'void f(int *a) {' '#ifdef __OPTIMIZE__' 'a[0] = 1;' '#else' 'a[0] = 2;' '#endif' '}' >a.c
stops 1 'the original gives other results: a\[0\] is 1, and should be 2' a.c
echo 'void f(int *a, float x) { if (x > 9) a[0] = 1; }' >a.c
stops 2 'changes no array at these values' a.c --scalar x=1
