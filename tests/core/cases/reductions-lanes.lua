return require "case" {
  arrays = "x total", n = 100,
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.total[0] = t.total[0] + t.x[i] end
  end,
  cpu = function(s)
    s:vectorize("i", {reduce = "private"})
  end,
}
