return require "case" {
  arrays = "x y",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = 2 * t.x[i] end
  end,
  cpu = function(s)
    s:split("i", {parts = 3})
  end,
}
