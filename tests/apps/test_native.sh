#!/usr/bin/env bash
# Existing C: its parameters, macros and headers, the three references, and every command.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/native/* .
export WHET_CC=gcc

# kernel FILE OPTIONS FIELDS
kernel() {
  echo "local k, n, a, x, y = require 'declare'($2) k:native('c', {$3}) return k" >"$1"
}

mkdir include 'other folder'
printf '\xef\xbb\xbf#pragma once\r\n#include "../error.h"\r\ntypedef float real;\r\n' >include/real.h
echo '#define ERROR 0' >error.h
echo '#define OFFSET 0' >'other folder/offset.h'
cat >scale.c <<'END'
#include "include/real.h"
#include "include/real.h" /* again, and a comment
#include "absent.h" */
#include <offset.h>
#define STEP 7 /* the knob takes
                  its place */
void scale(real *to, const real *from, int count, float factor, int two)
{
    for (int i = 0; i < count; i += two - 1 + STEP)
        to[i] = factor * from[i] + ERROR + OFFSET;
}
int main(void) { return 1; }
END
fields="file = 'scale.c', include = 'other folder', args = {y, 'x', n, a, 2}"
kernel k.lua '{formula = true}' "$fields, knobs = {STEP = {0, 1}, flags = {'-O1', '-O3 -ffast-math'}},
  where = {function(STEP, flags) return STEP == 0 or flags == '-O1' end}"

expect 0 whet space k.lua --json
holds '.count == 3'
expect 0 whet tune k.lua --strategy exhaustive --json
holds '.reference == "algorithm" and [.variants[].status] == ["ok", "ok", "wrong"]'
expect 0 whet best k.lua --json
holds '.best.knobs.STEP == 0 and all(.variants[]; .cached)'
expect 0 whet show k.lua --knob STEP=1
has out '^#define STEP 1$'
lacks out '^#define STEP 7'
expect 2 whet show k.lua --stage schedule
expect 0 whet run k.lua --out data

expect 2 whet export k.lua --out .
has err "own sources"
expect 0 whet export k.lua --out library --json
(cd library && eval "$(jq -r .build ../out) -Dmain=unused")
cat >caller.c <<'END'
#include "library/scale.h"
int main(void)
{
    float x[3] = {1, 2, 3}, y[3];
    return scale(3, 0.5, x, y) || y[2] != 1.5f;
}
END
gcc caller.c library/scale.o -o caller
expect 0 ./caller

# No edit is answered from old results, however the file is reached.
one=(--knob STEP=0 --knob flags=-O1)
for file in error.h 'other folder/offset.h'; do
  sed -i 's/ 0/ 1/' "$file"
  expect 1 whet best k.lua
  expect 1 whet tune k.lua "${one[@]}" --json
  holds '.variants | map([.status, .cached]) == [["wrong", false]]'
  sed -i 's/ 1/ 0/' "$file"
  expect 0 whet best k.lua
done
sed -i 's/a \* x/2 * a * x/' declare.lua
expect 1 whet best k.lua
sed -i 's/2 \* a/a/' declare.lua
mkdir compilers
printf '#!/bin/sh\nexec gcc "$@"\n' >compilers/gcc
chmod +x compilers/gcc
WHET_CC=$PWD/compilers/gcc expect 1 whet best k.lua
kernel flags.lua '{formula = true}' "$fields, flags = '-O0', knobs = {STEP = 0, flags = '-O1'}"
expect 1 whet best flags.lua

cat >chosen.c <<'END'
#include HEADER
int scale(long n, double a, float *x, float *y)
{
    while (n--)
        y[n] = a * x[n] + ERROR;
    return 0;
}
END
kernel chosen.lua '{formula = true}' "file = 'chosen.c', defines = {HEADER = '\"error.h\"'}"
expect 0 whet tune chosen.lua
sed -i 's/ 0/ 1/' error.h
expect 1 whet best chosen.lua
sed -i 's/ 1/ 0/' error.h

# Without a formula, files or the first variant are the reference, whatever --knob allows.
kernel first.lua '' "$fields, knobs = {STEP = {0, 1}}"
expect 1 whet check first.lua --knob STEP=1
has out "reference the variant with each knob's first value"
has out 'was not written'
kernel second.lua '' "$fields, knobs = {STEP = {1, 0}}"
cat >inputs.lua <<'END'
local whet = require "whet"
local k = whet.kernel "inputs"
local outputs = {a = k:output("a", whet.f64, {1}), x = k:output("x", whet.f32, {9})}
outputs.y = k:output("y", whet.f32, {9})
k:native("c", {source = [[void inputs(double *a, float *x, float *y)
{
    for (int i = 0; i < 9; i++)
        *a = 2, x[i] = i + 1, y[i] = 2 * i + 2;
}]]})
return k
END
expect 0 whet run inputs.lua --out files
expect 0 whet tune second.lua --data files --json
holds '.reference == "files" and .sizes.n == 9 and [.variants[].status] == ["wrong", "ok"]'
kernel idle.lua '' "source = 'void scale() {}'"
expect 2 whet tune idle.lua
has err 'changes no array'

cat >sum.lua <<'END'
local whet = require "whet"
local k = whet.kernel "sum"
local n = k:size("n", 64)
local x, total = k:input("x", whet.f32, {n}), k:output("total", whet.f32, {1})
k:algorithm(function()
  total[0] = 0
  for i in whet.loop("i", 0, n) do total[0] = total[0] + x[i] end
end)
k:native("c", {
  space = "space.T1.json",
  knobs = {WIDTH = {4, 8}},
  args = {{n // 8, whet.i32, by_address = true}, x, {scratch_bytes = 64}},
  returns = total,
  align = 32,
  source = [[
    typedef float lanes __attribute__((vector_size(4 * WIDTH)));
    extern "C" float sum(const int *eighth, const lanes *x, lanes *work)
    {
        float total = (long)x % 32;
        *work = lanes{};
        for (int i = 0; i < *eighth * 8 / WIDTH; i++)
            *work += x[i];
        for (int i = 0; i < WIDTH; i++)
            total += (*work)[i];
        return total;
    }]],
})
return k
END
cat >space.T1.json <<'END'
{"ConfigurationSpace": {
  "TuningParameters": [{"Name": "UNUSED", "Values": "[2**i for i in range(2, 4)]"},
                       {"Name": "WIDTH", "Values": "[1]"}],
  "Conditions": [{"Expression": "WIDTH > UNUSED"}]}}
END
expect 0 whet check sum.lua --json
holds '[.variants[].knobs | [.WIDTH, .UNUSED]] == [[8, 4]]'

if [[ $(uname -m) == x86_64 ]]; then
  sed -i '/align = /d; s/(long)x % 32/0; *work = *(const volatile lanes *)x/' sum.lua
  expect 1 whet check sum.lua
  has out 'can ask for that with .align.'
fi

# mistake FIELDS MESSAGE
mistake() {
  kernel bad.lua '' "$1"
  expect 2 whet show bad.lua
  has err "$2"
}
mistake "entry = 'scale'" 'bad.lua:1: k:native names no source'
mistake "file = 'absent.c'" 'bad.lua:1: there is no file absent.c'
mistake "file = 'scale.c', entry = 'scal'" "no function 'scal'"
mistake "file = 'scale.c', entry = 'f(); g'" 'name of a function'
mistake "file = 'scale.c', grid = {}" 'has no option "grid"'
mistake "file = 'scale.c', args = {x}" "leaves out 'y'"
mistake "file = 'scale.c', args = {y, {n, by_adress = true}}" 'has the key "by_adress"'
mistake "file = 'scale.c', args = {y, 'z'}" 'item 2 of .args. is "z"'
mistake "file = 'scale.c', args = {y, {n * 3, require('whet').i8}}" '300'
mistake "file = 'scale.c', flags = function(level) end" "asks for 'level'"
mistake "file = 'scale.c', knobs = {A = 'one\\ntwo'}" 'one line'
mistake "file = 'scale.c', space = 'absent.json'" 'absent.json: cannot read'
iconv -t UTF-16 scale.c >wide.c
mistake "file = 'wide.c'" 'save the source as UTF-8'

sed -i 's/factor \* from/factor * form/' scale.c
expect 1 whet check k.lua "${one[@]}"
has out '^ +scale.c:10:.*form'
