return require "case" {
  arrays = "x total",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.total[0] = t.total[0] + t.x[i] end
  end,
  cpu = function(s)
    s:parallel("i", {reduce = "private"})
  end,
}
