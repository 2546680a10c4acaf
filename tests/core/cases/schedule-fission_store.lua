return require "case" {
  formula = "column_sums",
  cpu = function(s) s:fission("i", {store = "y"}) end,
}
