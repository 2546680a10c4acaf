return require "case" {
  formula = "taps", n = 44,
  cpu = function(s)
    local tile, lane = s:split("i", 16)
    s:prefetch("x", tile)
    s:vectorize(lane)
  end,
}
