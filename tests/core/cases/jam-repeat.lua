return require "case" {
  arrays = "x y", n = 8,
  algorithm = function(t, loop, whet)
    for i in loop("i", 0, t.n) do
      local u = whet.var(whet.f64, whet.abs(t.x[i]) + 0.125, "u")
      whet.repeat_while(function() return whet.lt(u.v, 4) end, function() u.v = u.v * 2 end)
      t.y[i] = u.v
    end
  end,
  cpu = function(s)
    s:vectorize((select(2, s:split("i", 4))))
  end,
}
