return require "case" {
  formula = "taps", n = 20,
  fpga = function(s)
    s:stage("x")
    s:pipeline((s:split("i", 4)))
  end,
}
