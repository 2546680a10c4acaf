return require "case" {
  arrays = "x y", n = 8, type = require("whet").u8,
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = 2 * t.x[i] end
  end,
  gpu = function(s)
    local group, lane = s:split("i", 4)
    s:bind(group, "group.x")
    s:vectorize(lane)
  end,
}
