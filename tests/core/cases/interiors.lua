return require "case" {
  arrays = "x y", n = 30,
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = t.x[(i - 1) % t.n] + t.x[(i + 1) % t.n] end
  end,
  cpu = function(s)
    s:vectorize((select(2, s:split("i", 4))))
  end,
}
