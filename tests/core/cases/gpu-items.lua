return require "case" {
  arrays = "x total", n = 4,
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.total[0] = t.total[0] + t.x[i] end
  end,
  gpu = function(s)
    local _, item = s:split("i", 4)
    s:bind(item, "item.x", {reduce = "private"})
  end,
}
