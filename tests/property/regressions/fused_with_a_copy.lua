-- A copy loop that is fused with a recurrence must stay serial.
local whet = require "whet"
local k = whet.kernel "fused_with_a_copy"
local n = k:size("n", 17)
local x, y = k:input("x", whet.i32, {n}), k:inout("y", whet.i32, {n + 1})
k:algorithm(function()
  for i in whet.loop("i", 0, n) do y[i + 1] = y[i] ~ x[i] end
end)
k:schedule("cpu", {
  apply = function(s)
    local _, copy = s:stage(x, nil)
    s:fuse(copy, "i")
  end,
})
return k
