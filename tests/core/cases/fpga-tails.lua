return require "case" {
  formula = "scaled", n = 6,
  fpga = function(s)
    s:pipeline((select(2, s:split("i", 8))))
  end,
}
