-- A copy loop that holds another buffer's copy is no longer free to become a vector.
local whet = require "whet"
local k = whet.kernel "staged_inside_a_copy"
local n = k:size("n", 17)
local x, y = k:input("x", whet.i32, {n}), k:output("y", whet.i32, {n})
k:algorithm(function()
  for i in whet.loop("i", 0, n) do y[i] = x[i] end
end)
k:schedule("cpu", {
  apply = function(s)
    local _, copy = s:stage(x, nil)
    s:stage(x, copy, {slide = true})
  end,
})
return k
