return require "case" {
  arrays = "at total", n = 20,
  algorithm = function(t, loop, whet)
    local counts = whet.array("counts", whet.f64, {256})
    for c in loop("c", 0, 256) do counts[c] = 0 end
    for i in loop("i", 0, t.n - 8) do
      for j in loop("j", 0, 9) do counts[t.at[i + j]] = counts[t.at[i + j]] + 1 end
    end
    for d in loop("d", 0, 256) do t.total[0] = t.total[0] + counts[d] * d end
  end,
  cpu = function(s)
    s:parallel("i", {reduce = "owner"})
  end,
}
