return require "case" {
  arrays = "x y",
  algorithm = function(t, loop, whet)
    local both = whet.array("both", whet.f64, {2 * t.n})
    for i in loop("i", 0, t.n) do both[2 * i], both[2 * i + 1] = t.x[i], -t.x[i] end
    for j in loop("j", 0, t.n) do t.y[j] = both[j] + both[t.n + j] end
  end,
  cpu = function(s) s:stage("both", (s:split("i", {parts = 1}))) end,
}
