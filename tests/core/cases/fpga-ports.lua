return require "case" {
  formula = "scaled_rows",
  fpga = function(s)
    s:stage("w", "j")
    s:stage("z", "j")
    s:port("w", "axi", {width = 256})
    s:port("z", "axi", {width = 128, bank = {1, 2}})
  end,
}
