return require "case" {
  arrays = "w z", m = 40, n = 64,
  algorithm = function(t, loop)
    for j in loop("j", 0, t.m) do
      for i in loop("i", 0, t.n) do t.z[j][i] = t.w[j][i] - t.w[j][0] * t.w[0][i] end
    end
  end,
  cpu = function(s)
    s:prefetch("w", s:split("i", 8), 4, {new = true})
  end,
}
