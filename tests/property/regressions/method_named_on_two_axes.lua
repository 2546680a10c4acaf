-- The inner items add to the outer ones' partial results, by the method named for the array.
local whet = require "whet"
local k = whet.kernel "method_named_on_two_axes"
local x, y = k:input("x", whet.i32, {4, 8}), k:inout("y", whet.i32, {1})
k:algorithm(function()
  for j in whet.loop("j", 0, 4) do
    for i in whet.loop("i", 0, 8) do y[0] = y[0] + x[j][i] end
  end
end)
k:schedule("gpu", {
  apply = function(s)
    s:bind("j", "item.y", {reduce = {y = "private"}})
    s:bind("i", "item.x", {reduce = {y = "atomic"}})
  end,
})
return k
