#!/usr/bin/env bash
# Existing OpenCL C, and CUDA with the real NVRTC and a stand-in driver.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/native/* .
export WHET_CC=gcc
whet targets --json >out
jq -e 'any(.target == "opencl:0")' out >/dev/null || skip "there is no OpenCL device"

# kernel LANGUAGE FIELDS
kernel() {
  echo "local whet = require 'whet' local k, n, a, x, y = require 'declare'{formula = true}
    k:native('$1', {$2}) return k" >k.lua
}

cat >scale.cl <<'END'
// As a library that embeds its kernels in C++ keeps them.
R"(
__kernel void scale(__global float *y, __global const float *x, int n, float a,
                    __local float *shared, __global float *unused)
{
    int i = get_global_id(0);
    if (i < n) {
        shared[get_local_id(0)] = a * x[i];
        y[i] = shared[get_local_id(0)];
    }
}
)"
END
kernel opencl "file = 'scale.cl', knobs = {items = {16, 1 << 20}, wide = {false, true}},
  where = {function(items, wide) return items == 16 or not wide end},
  grid = {global = n, items = 'items'},
  args = function(items, wide)
    return {y, x, wide and n or {n, whet.i32}, {a, whet.f32}, {local_bytes = 4 * items},
            {scratch_bytes = 4}}
  end"
expect 0 whet tune k.lua --target opencl --strategy exhaustive --json
holds '[.variants[].status] == ["ok", "build_failed", "rejected"]'
holds '.variants[1].message | test("parameter 3 of scale does not take the i64")'
holds '.best.transfer_seconds > 0'
expect 0 whet export k.lua --target opencl --out library
has library/scale.h '^#define SCALE_GROUPS_X 7$'
has library/scale.cl '^#define items 16$'
echo "local k = require 'declare'() k:native('cuda', {source = '', grid = {}}) return k" >cuda.lua
expect 2 whet tune cuda.lua
has err 'no algorithm, and no source for cpu; give --target cuda'

cuda=${CUDA_HOME:-/usr/local/cuda}
[[ -r $cuda/include/cuda.h ]] || skip "there is no CUDA toolkit"
gcc -shared -fPIC -D_GNU_SOURCE -I"$cuda/include" -I"$TEST_SOURCE_DIR" -Wl,-soname,libcuda.so.1 \
  -o libcuda.so.1 "$TEST_SOURCE_DIR/tests/autotune/measure/cuda_driver/stand_in.c"
export LD_LIBRARY_PATH=$PWD:$cuda/lib64

# The stand-in acts out y = 2 x for the parameters (n, x, y), whatever the source says.
sed -i 's/f64, 3/f64, 2/' declare.lua
cat >scale.cu <<'END'
#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>
namespace library {
__constant__ float table[64];
template <class T> __global__ void scale(int64_t n, const T *__restrict__ x, T *y)
{
    y[threadIdx.x] = table[n] * x[0];
}
}
using library::table;
END
kernel cuda "file = 'scale.cu', entry = 'library::scale<float>', symbols = {table = x},
  knobs = {given = {1, 2, 3}}, grid = {global = {n}, items = {32}},
  args = function(given) return ({{n, x, y}, {{n, whet.f64}, x, y}, {n, x, y, a}})[given] end"
expect 0 whet tune k.lua --target cuda --size n=64 --strategy exhaustive --json
holds '[.variants[].status] == ["ok", "build_failed", "build_failed"]'
holds '.variants[1].message | test("parameter 1 of .* does not take the f64")'
holds '.variants[2].message | test("does not have the 4 parameters")'
expect 1 whet check k.lua --target cuda --size n=65 --knob given=1
has out 'table holds 256 bytes, and would be given 260'

count=(whet tune k.lua --target cuda --size n=64 --knob given=1 --counters "energy,PAPI_TOT_INS" --json)
gcc -shared -fPIC -o libnvidia-ml.so.1 "$TEST_SOURCE_DIR/tests/autotune/measure/cuda_driver/management.c"
expect 0 "${count[@]}"
holds '.best.counters | .energy > 0 and .PAPI_TOT_INS == null'
holds '.missing | keys == ["PAPI_TOT_INS"] and (.[] | test("would count the host"))'

# Results on one driver do not answer for the next.
expect 0 whet best k.lua --target cuda --size n=64
mv libcuda.so.1 libcuda.so.999.1
ln -s libcuda.so.999.1 libcuda.so.1
expect 1 whet best k.lua --target cuda --size n=64

[[ ${WHET_TEST_FULL:-} == 1 && -x $cuda/bin/nvcc ]] || exit 0

# A whole program is for nvcc.
export WHET_NVCC=$cuda/bin/nvcc
cat >>scale.cu <<'END'
#include <vector>
int main()
{
    std::vector<float> values(1);
    library::scale<<<1, 1>>>(1, values.data(), values.data());
}
END
expect 0 whet check k.lua --target cuda --size n=64 --knob given=1
expect 1 whet check k.lua --target cuda --size n=64 --knob given=2
has out 'parameter 1 of .* does not take the f64'
sed -i 's/knobs = {/&compiler = {"nvcc", "nvrtc"}, /' k.lua
expect 1 whet check k.lua --target cuda --size n=64 --knob given=1 --json
holds '[.variants[].status] == ["ok", "build_failed"]'
WHET_NVCC=absent expect 2 whet check k.lua --target cuda --size n=64
has err 'nvcc was not found'
