return require "case" {
  arrays = "x y",
  algorithm = function(t, loop, whet)
    local half = whet.array("half", whet.f64, {t.n})
    for i in loop("i", 0, t.n) do half[i] = t.x[i] / 2 end
    for j in loop("j", 1, t.n) do t.y[j] = half[j] + half[j - 1] end
  end,
  cpu = function(s)
    s:compute_at("half", (s:split("j", 4)))
  end,
}
