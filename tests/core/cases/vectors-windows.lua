return require "case" {
  arrays = "x y",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n // 2) do t.y[i] = t.x[2 * i] + t.x[2 * i + 1] + t.x[i // 2] end
  end,
  cpu = function(s)
    s:vectorize("i")
  end,
}
