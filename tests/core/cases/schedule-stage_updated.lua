return require "case" {
  arrays = "w a",
  algorithm = function(t, loop)
    for j in loop("j", 0, t.m) do
      for i in loop("i", 0, t.n) do t.a[i] = t.a[i] + t.w[j][i] end
    end
  end,
  cpu = function(s)
    s:stage("a", nil)
  end,
}
