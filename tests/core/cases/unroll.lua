return require "case" {
  arrays = "x y", n = 11,
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = 2 * t.x[i] end
  end,
  cpu = function(s)
    s:unroll("i", 3)
  end,
}
