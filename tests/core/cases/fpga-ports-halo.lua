return require "case" {
  formula = "periodic", n = 8,
  fpga = function(s)
    s:stage("x")
    s:port("x", "axi", {width = 256})
  end,
}
