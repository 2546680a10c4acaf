-- The copy ahead cannot be put off when its target is a buffer that is copied out at once.
local whet = require "whet"
local k = whet.kernel "double_buffer_staged_again"
local n = k:size("n", 5)
local x, y = k:input("x", whet.i32, {n, 2}), k:inout("y", whet.i32, {n, 2})
k:algorithm(function()
  for i in whet.loop("i", 0, n) do
    for j in whet.loop("j", 0, 2) do y[i][j] = x[i][j] end
  end
end)
k:schedule("gpu", {
  apply = function(s)
    s:bind("j", "item.x")
    s:stage(s:stage(x, "i", {memory = "local", buffers = 2}), "i", {memory = "local"})
  end,
})
return k
