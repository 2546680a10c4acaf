return require "case" {
  arrays = "w z", m = 4, n = 8,
  algorithm = function(t, loop)
    for j in loop("j", 0, t.m) do
      for i in loop("i", 0, t.n) do t.z[j][i] = t.w[j][i] end
    end
  end,
  gpu = function(s)
    local band, row = s:split("j", 2)
    local tile, column = s:split("i", 4)
    s:bind(band, "group.y")
    s:bind(row, "item.y")
    s:bind(tile, "group.x")
    s:bind(column, "item.x")
  end,
}
