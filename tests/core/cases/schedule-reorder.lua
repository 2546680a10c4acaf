return require "case" {
  formula = "column_sums",
  cpu = function(s)
    s:reorder("j", "i")
  end,
}
