-- Sums of rows, through a temporary on the heap, which calls from several threads must not share.
local whet = require "whet"

local k = whet.kernel "row_sums"
local rows, n = k:size("rows", 3), k:size("n", 20)
local x = k:input("x", whet.f64, {rows, n})
local sums = k:output("sums", whet.f64, {rows})

k:algorithm(function()
  for row in whet.loop("row", 0, rows) do
    local twice, sum = whet.array("twice", whet.f64, {n}), whet.var(whet.f64, 0, "sum")
    for i in whet.loop("fill", 0, n) do twice[i] = 2 * x[row][i] end
    for i in whet.loop("add", 0, n) do sum.v = sum.v + twice[i] end
    sums[row] = sum.v
  end
end)

k:schedule("cpu", {
  knobs = function(target) return {lanes = {target.lanes(whet.f64), 1}} end,
  apply = function(s, knob)
    s:vectorize((select(2, s:split("fill", knob.lanes))))
    s:parallel("row")
  end,
})

return k
