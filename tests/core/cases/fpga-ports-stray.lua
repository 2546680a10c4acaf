return require "case" {
  formula = "marked_rows",
  fpga = function(s)
    s:stage("z", "j")
    s:port("z", "axi", {width = 128})
  end,
}
