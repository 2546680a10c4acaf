return require "case" {
  arrays = "w z", m = 70, n = 3,
  algorithm = function(t, loop)
    for j in loop("j", 0, t.m) do
      for i in loop("i", 0, t.n) do t.z[j][i] = 2 * t.w[j][i] end
    end
  end,
  cpu = function(s)
    s:stage("w", (s:split("j", 35)))
  end,
}
