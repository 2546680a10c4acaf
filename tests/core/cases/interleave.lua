return require "case" {
  arrays = "x y", n = 12,
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n - 4) do
      local sum = 0
      for l = 0, 4 do sum = sum + (l + 2) * t.x[i + l] end
      t.y[i] = sum
    end
  end,
  cpu = function(s)
    s:vectorize("i")
  end,
}
