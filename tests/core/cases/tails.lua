return require "case" {
  formula = "scaled",
  cpu = function(s)
    local tile, lane = s:split("i", 4)
    s:stage("x", tile)
    s:stage("y", tile)
    s:vectorize(lane)
  end,
}
