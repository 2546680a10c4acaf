return require "case" {
  formula = "two_steps",
  fpga = function(s)
    s:port("half", "axi")
  end,
}
