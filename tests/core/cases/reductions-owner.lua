return require "case" {
  formula = "scatter",
  cpu = function(s)
    s:parallel("i", {reduce = "owner"})
  end,
}
