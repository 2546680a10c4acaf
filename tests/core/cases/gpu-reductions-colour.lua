return require "case" {
  formula = "scatter",
  gpu = function(s)
    s:bind("i", "group.x", {reduce = "colour"})
  end,
}
