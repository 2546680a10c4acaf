-- Moving the items inward expands one twin's buffer, so the twins need different copy loops.
local whet = require "whet"
local k = whet.kernel "twins_of_two_ranks"
local m, n = k:size("m", 5), k:size("n", 4)
local x, y = k:input("x", whet.i32, {m, n}), k:output("y", whet.i32, {m, n})
k:algorithm(function()
  for j in whet.loop("j", 0, m) do
    for i in whet.loop("i", 0, n) do y[j][i] = x[j][i] end
  end
end)
k:schedule("gpu", {
  apply = function(s)
    local _, first = s:peel("j", 1)
    s:bind(first, "item.x")
    local buffer, copy = s:stage(x, "i", {buffers = 2})
    s:stage(buffer, copy, {memory = "local"})
  end,
})
return k
