-- Variants that sleep for NAP milliseconds, and for $DROWSINESS more: a host can be made slow.
local whet = require "whet"

local k = whet.kernel "drowsy"
local x, y = k:input("x", whet.i32, {1}), k:output("y", whet.i32, {1})

k:algorithm(function() y[0] = x[0] end)

k:native("c", {
  knobs = {NAP = {30, 1, 2, 3}},
  source = [[
#include <poll.h>
#include <stdlib.h>
void drowsy(const int *x, int *y)
{
    const char *more = getenv("DROWSINESS");
    poll(0, 0, NAP + (more ? atoi(more) : 0));
    *y = *x;
}]],
})

return k
