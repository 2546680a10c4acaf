return require "case" {
  arrays = "x y", n = 5000,
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do t.y[i] = 2 * t.x[i] end
  end,
  cpu = function(s)
    local batch, in_batch = s:split("i", 4096)
    local _, in_block = s:split(in_batch, 256)
    s:prefetch("x", batch, 1, (s:split(in_block, 32)))
  end,
}
