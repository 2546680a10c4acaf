-- Items whose number varies have no partial results, so they must add atomically.
local whet = require "whet"
local k = whet.kernel "items_of_varying_number"
local x, y = k:input("x", whet.i32, {8, 8}), k:inout("y", whet.i32, {8})
k:algorithm(function()
  for j in whet.loop("j", 0, 8) do
    for i in whet.loop("i", 0, j + 1) do y[j] = y[j] + x[j][i] end
  end
end)
k:schedule("gpu", {apply = function(s) s:bind("i", "item.x", {reduce = "private"}) end})
return k
