-- Variants whose times are known: each waits for a chain of STEPS multiplications per element.
-- COPY changes nothing but the source, so that each copy is built and timed for itself.
local whet = require "whet"

local k = whet.kernel "known_times"
local n = k:size("n", 1000)
local x, y = k:input("x", whet.u64, {n}), k:output("y", whet.u64, {n})

k:algorithm(function()
  for i in whet.loop("i", 0, n) do y[i] = x[i] end
end)

k:native("c", {
  knobs = {STEPS = {100, 110}, COPY = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}},
  source = [[
#include <stdint.h>
void known_times(int64_t n, const uint64_t *x, uint64_t *y)
{
    uint64_t chain = 1;
    for (int64_t step = 0; step < STEPS * n; step++) {
        chain *= chain;
        __asm__ volatile("" : "+r"(chain));
    }
    __builtin_memcpy(y, x, 8 * n);
}]],
})

return k
