return require "case" {
  arrays = "x y", n = 3,
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = 2 * t.x[i] ^ 3 end
  end,
  cpu = function(s)
    s:vectorize("i")
  end,
}
