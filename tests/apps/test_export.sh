#!/usr/bin/env bash
# Programs in C and C++ built against an export.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/kernels/* .

expect 0 whet export scale.lua --out untuned --json
has err 'not tuned'
holds '.versions | length == 1 and .[0].sizes == null and (.[0].tuned | not)'
holds '[.validated[].n] | contains([1000, 1, 7, 37, 65])'

for n in 200 1000; do
  expect 0 whet tune scale.lua --size n=$n --knob vector=true --budget 1 --threads 1
done
expect 0 whet export scale.lua --out 'the export' --threads 1 --json
holds '[.versions[].sizes.n] == [200, 1000, null] and all(.versions[]; .tuned)'
holds '.files[:2] == ["the export/scale.h", "the export/scale.c"]'
has 'the export/scale.c' 'n=200: tile=8,vector=true'

expect 0 whet targets --json
mapfile -t compilers < <(jq -r '.[0].compilers[].path' out)
strict=(-O2 -Wall -Wextra -Werror -I 'the export')
for compiler in "${compilers[@]}"; do
  for threads in -fopenmp -fno-openmp; do
    expect 0 "$compiler" -std=c11 $threads "${strict[@]}" caller.c 'the export/scale.c' -o caller
    expect 0 ./caller
  done
  if [[ $(uname -m) == x86_64 ]]; then
    expect 0 "$compiler" -std=c11 -O2 -mfma -S -o - 'the export/scale.c'
    has out vfmadd
  fi
done
# Vectors and threads draw no warning either, whatever the flags.
expect 0 whet export laplace --size width=100,height=20 --out .
for compiler in "${compilers[@]}"; do
  expect 0 "$compiler" -std=c11 "${strict[@]}" -c laplace.c
  expect 0 "$compiler" -march=native -fopenmp "${strict[@]}" -c laplace.c
done

expect 0 cc "${strict[@]}" -c 'the export/scale.c'
expect 0 c++ "${strict[@]}" -x c++ caller.c -x none scale.o -o caller
expect 0 ./caller
expect 0 nm --extern-only --defined-only scale.o
[[ $(wc -l <out) == 1 ]] || fail "the export defines more than its entry"

# Repeated calls take no fresh pages for a large temporary.
expect 0 whet export reversed.lua --size n=100 --out .
expect 0 cc -O2 -Wall -Wextra -Werror repeater.c reversed.c -o repeater
expect 0 ./repeater

# At any size a halo is copied lap by lap, which the export validates at awkward ones.
expect 0 whet export "$TEST_SOURCE_DIR/tests/core/cases/copies-seams.lua" --out laps
has laps/example.c 'for \(int64_t lap'

# A keyword, a function of the C library, and the program's own entry.
for name in double exp memcpy main; do
  sed "s/kernel \"scale\"/kernel \"$name\"/" scale.lua >reserved.lua
  expect 2 whet export reserved.lua --out reserved
  has err "reserved.lua:5: C or its library already has a '$name'"
  [[ ! -e reserved ]] || fail "a kernel called $name was exported"
done
expect 0 whet export reserved.lua --suffix _loop --out reserved
has reserved/main_loop.h 'int main_loop\('

# Results of the old formula are not used, and a failed export leaves the old files alone.
echo 'return 3' >factor.lua
expect 0 whet export scale.lua --out edited --threads 1 --json
holds '.versions | length == 1 and (.[0].tuned | not)'
mkdir kept && echo old >kept/faulty.c
expect 1 whet export faulty.lua --knob fault=gross --out kept
has err 'nothing is exported'
[[ $(ls kept) == faulty.c && $(<kept/faulty.c) == old ]] || fail "a failed export wrote files"
