return require "case" {
  arrays = "x y",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = 2 * t.x[i] end
  end,
  cpu = function(s)
    s:split("i", {size = 4, shift = 1})
  end,
}
