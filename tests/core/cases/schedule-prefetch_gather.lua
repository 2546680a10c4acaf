return require "case" {
  formula = "scatter",
  cpu = function(s)
    s:prefetch("a", "i", 4)
  end,
}
