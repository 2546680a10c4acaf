return require "case" {
  formula = "column_sums",
  fpga = function(s)
    s:reorder("j", "i")
    s:pipeline("i")
  end,
}
