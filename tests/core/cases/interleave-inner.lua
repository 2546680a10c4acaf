return require "case" {
  arrays = "x a", n = 15,
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n - 7) do
      local sum = 0
      for l = 0, 7 do sum = sum + (l + 2) * t.x[i + l] end
      t.a[i] = t.a[i] + 0.5 * sum
    end
  end,
  cpu = function(s)
    s:vectorize("i")
  end,
}
