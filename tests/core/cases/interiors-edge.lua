return require "case" {
  arrays = "w z", m = 5, n = 16,
  algorithm = function(t, loop)
    for j in loop("j", 0, t.m) do
      for i in loop("i", 0, t.n) do t.z[j][i] = 2 * t.w[j][i] end
    end
  end,
  cpu = function(s)
    s:unroll((select(2, s:split("j", 2))))
    s:vectorize("i")
  end,
}
