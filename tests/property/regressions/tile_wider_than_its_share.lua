-- A group must not copy in the elements that the next one writes.
local whet = require "whet"
local k = whet.kernel "tile_wider_than_its_share"
local a = k:inout("a", whet.f32, {3})
k:algorithm(function()
  for i in whet.loop("i", 0, 3) do a[i] = a[i] * a[i] end
end)
k:schedule("gpu", {
  apply = function(s)
    local group, inner = s:split("i", 2)
    s:split(inner, 16)
    s:bind(group, "group.x")
    s:stage(a, group, {memory = "local"})
  end,
})
return k
