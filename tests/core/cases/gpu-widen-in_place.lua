return require "case" {
  arrays = "a y", n = 4, type = require("whet").f32,
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do
      t.y[i] = 2 * t.a[i]
      t.a[i] = 0
    end
  end,
  gpu = function(s)
    s:vectorize("i")
  end,
}
