return require "case" {
  arrays = "w y", n = 8,
  algorithm = function(t, loop, whet)
    for i in loop("i", 0, t.n) do
      local sum = whet.var(whet.f64, 0, "sum")
      for j in loop("j", 0, t.m) do sum.v = sum.v + t.w[j][i] end
      t.y[i] = sum.v
    end
  end,
  cpu = function(s)
    s:vectorize((select(2, s:split("i", 4))))
  end,
}
