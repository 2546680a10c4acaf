-- The algorithms that several cases share.
local formulas = {}

formulas.transposed = {
  arrays = "w turned",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do
      for j in loop("j", 0, t.m) do t.turned[i][j] = t.w[j][i] end
    end
  end,
}

formulas.periodic = {
  arrays = "x y",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = t.x[(i - 1) % t.n] + t.x[(i + 1) % t.n] end
  end,
}

formulas.scaled_rows = {
  arrays = "w z",
  algorithm = function(t, loop)
    for j in loop("j", 0, t.m) do
      for i in loop("i", 0, t.n) do t.z[j][i] = 2 * t.w[j][i] end
    end
  end,
}

formulas.product = {
  arrays = "w x z",
  algorithm = function(t, loop)
    for j in loop("j", 0, t.m) do
      t.z[j][0] = 0
      for i in loop("i", 0, t.n) do t.z[j][0] = t.z[j][0] + t.w[j][i] * t.x[i] end
    end
  end,
}

formulas.total = {
  arrays = "x total",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.total[0] = t.total[0] + t.x[i] end
  end,
}

formulas.time_steps = {
  arrays = "a",
  algorithm = function(t, loop, whet)
    local old = whet.array("old", whet.f64, {t.n})
    for _ in loop("step", 0, t.m) do
      for i in loop("i", 0, t.n) do old[i] = t.a[i] end
      for j in loop("j", 1, t.n) do t.a[j] = old[j - 1] end
    end
  end,
}

formulas.column_sums = {
  arrays = "w y",
  algorithm = function(t, loop, whet)
    for i in loop("i", 0, t.n) do
      local sum = whet.var(whet.f64, 0, "sum")
      for j in loop("j", 0, t.m) do sum.v = sum.v + t.w[j][i] end
      t.y[i] = sum.v
    end
  end,
}

formulas.scaled = {
  arrays = "x y",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = 2 * t.x[i] end
  end,
}

formulas.taps = {
  arrays = "x y",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n - 4) do
      local sum = 0
      for l = 0, 4 do sum = sum + (l + 2) * t.x[i + l] end
      t.y[i] = sum
    end
  end,
}

formulas.scatter = {
  arrays = "x at a",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do
      local to = t.at[i] % t.n
      t.a[to] = t.a[to] + t.x[i]
    end
  end,
}

formulas.two_steps = {
  arrays = "x y",
  algorithm = function(t, loop, whet)
    local half = whet.array("half", whet.f64, {t.n})
    for i in loop("i", 0, t.n) do half[i] = t.x[i] / 2 end
    for j in loop("j", 1, t.n) do t.y[j] = half[j] + half[j - 1] end
  end,
}

formulas.padded = {
  arrays = "x y",
  algorithm = function(t, loop, whet)
    local x = whet.padded(t.x, 5)
    for i in loop("i", 0, t.n) do t.y[i] = x[i - 1] + x[i + 1] end
  end,
}

formulas.marked_rows = {
  arrays = "w z",
  algorithm = function(t, loop)
    formulas.scaled_rows.algorithm(t, loop)
    t.z[0][0] = t.z[0][t.n - 1] + 1
  end,
}

formulas.five_points = {
  arrays = "w z",
  algorithm = function(t, loop)
    for j in loop("j", 1, t.m - 1) do
      for i in loop("i", 1, t.n - 1) do
        t.z[j][i] = t.w[j - 1][i] + t.w[j][i - 1] + t.w[j][i] + t.w[j][i + 1] + t.w[j + 1][i]
      end
    end
  end,
}

formulas.eliminated = {
  arrays = "a",
  algorithm = function(t, loop)
    for step in loop("step", 1, t.n) do
      for i in loop("i", step, t.n) do t.a[i] = t.a[i] - t.a[0] end
    end
  end,
}

return formulas
