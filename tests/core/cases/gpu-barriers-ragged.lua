-- Rows of loaded lengths, several to a group, each summed by a row of items.
return require "case" {
  arrays = "at x y", n = 5,
  algorithm = function(t, loop, whet)
    for i in loop("i", 0, t.n) do
      local sum = whet.var(whet.f64, 0, "sum")
      for j in loop("j", 0, t.at[i]) do sum.v = sum.v + t.x[j % t.n] end
      t.y[i] = sum.v
    end
  end,
  gpu = function(s)
    local group, row = s:split("i", 2)
    s:bind(group, "group.x")
    s:bind(row, "item.y")
    s:bind(select(2, s:split("j", 2)), "item.x", {reduce = "private"})
  end,
}
