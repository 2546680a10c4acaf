return require "case" {
  arrays = "x y", n = 4, type = require("whet").f32,
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = t.x[t.n - 1 - i] end
  end,
  gpu = function(s)
    s:vectorize("i")
  end,
}
