return require "case" {
  arrays = "w turned", m = 2, n = 2,
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do
      for j in loop("j", 0, t.m) do t.turned[i][j] = t.w[j][i] end
    end
  end,
  cpu = function(s)
    s:unroll("i")
    s:vectorize("j")
  end,
}
