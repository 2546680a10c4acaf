return require "case" {
  arrays = "x y", n = 8,
  algorithm = function(t, loop, whet)
    for i in loop("i", 0, t.n) do
      whet.when(whet.lt(t.x[i], 0), function() t.y[i] = 0 end, function() t.y[i] = t.x[i] end)
    end
  end,
  cpu = function(s)
    s:vectorize((select(2, s:split("i", 4))))
  end,
}
