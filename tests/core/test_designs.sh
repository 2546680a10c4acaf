#!/bin/bash
# What no simulation shows of FPGA source, its directives; and that a simulation fails when it should.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cases=$TEST_SOURCE_DIR/tests/core/cases

tiles=rows=4,columns=16,height=32,width=64,depth=16,buffers=2
expect 0 whet show gemm_f32 --target fpga:u280 --size m=192,n=128,k=64 --knob "$tiles,units=3,dies=3"
has out 'const hls::vector<float, 16> \*a'
has out 'INTERFACE m_axi port=c offset=slave bundle=gmem2 .*max_write_burst_length='
has out 'INTERFACE s_axilite port=return'
has out 'ARRAY_PARTITION variable=c_tile dim=1 cyclic factor=4$'
has out 'ARRAY_RESHAPE variable=c_tile dim=2 cyclic factor=16$'
has out 'DEPENDENCE variable=c_tile inter RAW distance=32 true'
has out 'STABLE variable=c_tile'
has out 'hls::stream<hls::vector<float, 16>, [0-9]+> a_stream'
[[ $(grep -c 'HLS DATAFLOW' out) == 2 ]] || fail "not one region for the ports and one for the tiles"

expect 0 whet show gemm_f32 --target fpga:ia420f --size m=192,n=128,k=64 --knob "$tiles"
has out '^__kernel '
has out '^#pragma loop_coalesce 3'
has out '^#pragma ivdep array\(c_tile\)'
lacks out 'HLS|get_global_id'

expect 0 whet show laplace --target fpga:u280 --size width=640,height=64 --knob units=1,bits=512
has out 'ARRAY_PARTITION variable=src_window dim=0 complete'
has out 'ARRAY_RESHAPE variable=src_lines dim=2 cyclic factor=64'

expect 0 whet show laplace --target fpga:u280 --stage link --knob units=2,stripes=2,clock=250
has out '^sp=laplace_2.dst1:HBM\[7\]'
has out '^freqHz=250000000:'
expect 0 whet show laplace --target fpga:u280 --stage link --knob units=2,memory=ddr
has out '^sp=laplace_2.src:DDR\[1\]'

expect 0 whet show polybench_lu --target fpga:u280 --size n=100 --knob level=plain
has out 'LOOP_TRIPCOUNT min=0 max=99 avg=50'

cat >directed.lua <<'END'
local whet = require "whet"
local k = whet.kernel "directed"
local x, y = k:input("x", whet.f32, {64}), k:output("y", whet.f32, {64})
k:algorithm(function()
  local t = whet.array("t", whet.f32, {64})
  for i in whet.loop("i", 0, 64) do t[i] = x[i] end
  for j in whet.loop("j", 1, 64) do t[j] = t[j] * t[j - 1] end
  for l in whet.loop("l", 0, 64) do y[l] = t[l] end
end)
k:schedule("fpga", {knobs = {clock = {250, 900}}, apply = function(s)
  s:port(x, "ram", {ports = 1})
  s:port(y, "fifo")
  s:place("t", "uram")
  s:unroll("i", 4)
  s:pipeline("j", 3)
  s:pipeline("l", false)
  s:partition(x, {kind = "block", factor = 2})
end})
return k
END
expect 0 whet show directed.lua --target fpga:u280 --knob clock=250
for directive in 'ap_memory port=x storage_type=ram_1p' 'ap_fifo port=y' 'UNROLL factor=4' \
  'PIPELINE II=3' 'PIPELINE off' 'variable=x dim=1 block factor=2' 'variable=t .*impl=uram'; do
  has out "^#pragma HLS .*$directive"
done
lacks out 'DEPENDENCE|s_axilite'
expect 0 whet check directed.lua --target fpga:u280 --json
holds '.best.clock_mhz == 250 and (.variants[] | select(.knobs.clock == 900) | .status) == "rejected"'

# The consumer takes its two streams in the other order, which only a deep enough one allows.
expect 0 whet export "$cases/fpga-processes.lua" --target fpga:u280 --out project
cat >crossed.cpp <<'END'
#include <hls_stream.h>
static void produce(hls::stream<int> &first, hls::stream<int> &second, int count)
{
    for (int i = 0; i < count; i++)
        first.write(i);
    second.write(100);
}
static void consume(hls::stream<int> &first, hls::stream<int> &second, int count)
{
    int sum = second.read();
    for (int i = 0; i < count; i++)
        sum += first.read();
    printf("%d\n", sum);
}
int main(int, char **words)
{
    hls::stream<int, 4> first("first"), second("second");
    WHET_PROCESS(consume(first, second, atoi(words[2])));
    WHET_PROCESS(produce(first, second, atoi(words[1])));
    WHET_JOIN();
}
END
expect 0 g++ -I project/test/include -o crossed crossed.cpp
ulimit -c 0
expect 0 ./crossed 4 4
has out '^106$'
expect 134 ./crossed 5 5
has err '^deadlock: consume.* second is empty; produce.* first is full'
expect 134 ./crossed 4 3
has err 'first still holds 1 word'
