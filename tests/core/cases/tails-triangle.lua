return require "case" {
  arrays = "x z",
  algorithm = function(t, loop, whet)
    for j in loop("j", 0, whet.min(t.m, t.n)) do
      for i in loop("i", j, t.n) do t.z[j][i] = 2 * t.x[j] end
    end
  end,
  cpu = function(s)
    s:reorder("i", "j")
    s:reorder("j", "i")
    local band, row = s:split("j", 2)
    local tile, lane = s:split("i", 4)
    s:reorder(band, tile, row, lane)
    s:stage("z", tile)
    s:vectorize(lane)
  end,
  m = 9, n = 9,
}
