return require "case" {
  arrays = "x y",
  algorithm = function(t, loop, whet)
    for i in loop("i", 0, t.n) do
      local powers = whet.array("powers", whet.f64, {2, 11})
      for row in loop("row", 0, 2) do
        for j in loop("j", 0, 11) do powers[row][j] = t.x[(i + j + row) % t.n] ^ 4 end
      end
      t.y[i] = powers[0][i % 11] + powers[1][i % 11]
    end
  end,
  cpu = function(s)
    s:vectorize("j")
  end,
}
