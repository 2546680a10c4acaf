return require "case" {
  arrays = "x at y",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = t.x[t.at[i] ~ t.at[i]] end
  end,
  cpu = function(s) s:unroll("i", 1) end,
}
