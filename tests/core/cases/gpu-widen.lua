return require "case" {
  formula = "scaled", n = 8, type = require("whet").u8,
  gpu = function(s)
    local group, lane = s:split("i", 4)
    s:bind(group, "group.x")
    s:vectorize(lane)
  end,
}
