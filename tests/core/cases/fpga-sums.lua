return require "case" {
  formula = "total", n = 64,
  fpga = function(s)
    local word, lane = s:split("i", 4)
    s:vectorize(lane, {reduce = "private"})
    s:pipeline(word, 4, {reduce = "private"})
  end,
}
