return require "case" {
  formula = "five_points",
  fpga = function(s)
    s:stage("w", "i", {slide = "j"})
  end,
}
