return require "case" {
  arrays = "x y",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = t.x[(i - 1) % t.n] + t.x[(i + 1) % t.n] end
  end,
  cpu = function(s)
    s:unroll("i", 1)
  end,
}
