return require "case" {
  arrays = "x y",
  algorithm = function(t, loop, whet)
    local x = whet.padded(t.x, 5)
    for i in loop("i", 0, t.n) do t.y[i] = x[i - 1] + x[i + 1] end
  end,
  cpu = function(s)
    s:stage("x", (s:split("i", 4)))
  end,
}
