return require "case" {
  arrays = "a",
  algorithm = function(t, loop, whet)
    local old = whet.array("old", whet.f64, {t.n})
    for _ in loop("step", 0, t.m) do
      for i in loop("i", 0, t.n) do old[i] = t.a[i] end
      for j in loop("j", 1, t.n) do t.a[j] = old[j - 1] end
    end
  end,
  gpu = function(s)
    s:bind("i", "group.x")
    s:bind("j", "group.x")
  end,
}
