return require "case" {
  arrays = "x at y",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = t.x[t.at[i] % t.n] end
  end,
  cpu = function(s)
    local tile, point = s:split("i", 4)
    s:stage("x", tile, {layout = {point}})
  end,
}
