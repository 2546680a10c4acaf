return require "case" {
  arrays = "w z",
  algorithm = function(t, loop)
    for j in loop("j", 1, t.m) do
      for i in loop("i", 0, t.n) do t.z[j][i] = t.w[j][i] - t.w[j - 1][i] end
    end
  end,
  cpu = function(s)
    s:stage("w", "j", {slide = true})
  end,
}
