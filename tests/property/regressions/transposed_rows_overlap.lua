-- Rows that overlap must be stored in their order, even when they come from a buffer.
local whet = require "whet"
local k = whet.kernel "transposed_rows_overlap"
local x, y = k:input("x", whet.i32, {40, 4}), k:inout("y", whet.i32, {46})
k:algorithm(function()
  for i in whet.loop("i", 0, 4) do
    for j in whet.loop("j", 0, 40) do y[2 * i + j] = x[j][i] end
  end
end)
k:schedule("cpu", {
  apply = function(s)
    s:stage(x, nil)
    s:unroll("i")
    s:vectorize("j")
  end,
})
return k
