-- One item runs a repeat_while, so it alone makes the copies inside it.
local whet = require "whet"
local k = whet.kernel "copy_inside_a_repeat"
local x, y = k:input("x", whet.i32, {2, 8}), k:inout("y", whet.i32, {8})
k:algorithm(function()
  local turns = whet.var(whet.i32, 0, "turns")
  whet.repeat_while(function() return whet.lt(turns.v, 3) end, function()
    for j in whet.loop("j", 0, 2) do
      for l in whet.loop("l", 0, 8) do y[l] = y[l] * 3 + x[j][7 - l] end
    end
    turns.v = turns.v + 1
  end)
  for i in whet.loop("i", 0, 8) do y[i] = y[i] + 1 end
end)
k:schedule("gpu", {
  apply = function(s)
    s:bind("i", "item.x")
    s:stage(x, "j")
  end,
})
return k
