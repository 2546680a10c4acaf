#!/usr/bin/env bash
# Kernels without schedules: what is derived, and that it is right on each target.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

chain=$TEST_SOURCE_DIR/apps/bench/sources/chain.lua
expect 0 whet show "$chain" --threads 1 --knob fuse=aligned
(($(sed -n '/^int chain/,$p' out | grep -c 'for (') == 1)) || fail "the three calls are not one loop"
lacks out 'alloc|scaled\['
expect 0 whet show "$chain" --threads 1 --knob fuse=none
has out 'scaled\['

# The printed schedule, pasted in, gives the same source.
lu=$TEST_SOURCE_DIR/kernels/polybench/polybench_lu.lua
expect 0 whet show "$lu" --stage schedule
cat <(grep -v '^return k' "$lu") out <(echo 'return k') >pasted.lua
diff <(whet show "$lu" 2>/dev/null | sed '1,/^$/d') <(whet show pasted.lua 2>/dev/null | sed '1,/^$/d')

cat >fortran.lua <<'END'
local whet = require "whet"
local k = whet.kernel "fortran"
local n = k:size("n", 500)
local shape = whet.dimension(n, n)
local a, b = k:input("a", whet.f64, shape), k:input("b", whet.f64, shape)
local c = k:inout("c", whet.f64, shape)
k:algorithm(function()
  for i in whet.loop("i", 1, n + 1) do
    for j in whet.loop("j", 1, n + 1) do
      for p in whet.loop("p", 1, n + 1) do c[i][j] = c[i][j] + a[i][p] * b[p][j] end
    end
  end
end)
return k
END
expect 0 whet show fortran.lua --stage schedule
has out 's:vectorize\("i\.inner'

# Both sides of a product of an array with itself reach local memory.
if [[ -e /usr/lib/oclgrind/liboclgrind-rt-icd.so ]]; then
  OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so \
    expect 0 whet show polybench_syrk --target opencl
  has out 'a_local2'

  # Sums along the rows and the columns of one nest get a launch each, and a recurrence is held.
  OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so \
    expect 0 whet show polybench_bicg --target opencl --stage schedule
  has out 'store = "q"'
  OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so \
    expect 0 whet show polybench_adi --target opencl --size n=200 # few rows, even for one unit
  has out 'x_tile16'
fi

declare -A small=([3dconv]="l=7,m=13,n=67" [2mm]="m=37,n=71,l=131,o=19" [gemm]="m=37,n=71,l=131"
  [3mm]="m=37,n=71,l=131,o=19,q=23" [adi]="steps=5,n=67" [jacobi2d]="steps=5,n=67"
  [fdtd_2d]="steps=5,m=37,n=67" [jacobi1d]="steps=5,n=9001" [gemver]="n=131" [gesummv]="n=131"
  [gramschm]="n=131" [lu]="n=131" [mvt]="n=131")
names=(fdtd_2d gemver) targets=(cpu) budget=1
if [[ ${WHET_TEST_FULL:-} == 1 ]]; then
  names=(2dconv atax bicg corr covar syrk syr2k "${!small[@]}") budget=3
  targets+=(fpga:u280)
  ! whet targets | grep -q opencl:0 || targets+=(opencl)
fi
for target in "${targets[@]}"; do
  for name in "${names[@]}"; do
    expect 0 whet check "polybench_$name" --target "$target" --size "${small[$name]:-m=71,n=131}" \
      --budget $budget --json
    holds .best.validated
  done
done
