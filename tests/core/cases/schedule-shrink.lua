return require "case" {
  arrays = "x y",
  algorithm = function(t, loop, whet)
    local square = whet.array("square", whet.f64, {t.n})
    for i in loop("i", 0, t.n) do square[i] = t.x[i] * t.x[i] end
    for j in loop("j", 0, t.n) do t.y[j] = square[j] + 1 end
  end,
  cpu = function(s)
    s:fuse("i", "j")
    s:shrink("square")
  end,
}
