return require "case" {
  arrays = "x y", type = require("whet").u16,
  algorithm = function(t, loop, whet)
    for i in loop("i", 0, t.n) do t.y[i] = whet.max(t.x[i] * t.x[i] + 1, t.x[i] + 1) end
  end,
  gpu = function(s)
    s:bind("i", "group.x")
  end,
}
