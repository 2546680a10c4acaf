-- A branch of several statements, which changes its own condition.
return require "case" {
  arrays = "x y", n = 8,
  algorithm = function(t, loop, whet)
    for i in loop("i", 0, t.n) do
      local u, v = whet.var(whet.f64, t.x[i], "u"), whet.var(whet.f64, 1, "v")
      whet.when(whet.lt(u.v, 0), function()
        u.v = -u.v
        whet.when(whet.lt(t.x[i], -0.5), function() v.v = 2 end, function() v.v = 3 end)
      end)
      t.y[i] = u.v * v.v
    end
  end,
  cpu = function(s)
    s:vectorize((select(2, s:split("i", 4))))
  end,
}
