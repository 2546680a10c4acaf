-- The other lanes must not write the old value back.
return require "case" {
  arrays = "w z", m = 2, n = 4,
  algorithm = function(t, loop, whet)
    for j in loop("j", 0, t.m) do
      local head = whet.var(whet.f64, 0, "head")
      for i in loop("i", 0, 4) do
        whet.when(whet.eq(i, j), function() head.v = t.w[j][0] end)
      end
      for i in loop("out", 0, t.n) do t.z[j][i] = head.v end
    end
  end,
  cpu = function(s) s:vectorize("i") end,
}
