return require "case" {
  arrays = "x y", n = 17, type = require("whet").u8,
  algorithm = function(t, loop)
    for i in loop("i", 1, t.n) do t.y[i] = (t.x[i - 1] + t.x[i] + 1) // 2 end
  end,
  cpu = function(s)
    s:vectorize("i")
  end,
}
