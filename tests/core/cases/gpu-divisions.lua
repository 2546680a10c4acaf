return require "case" {
  formula = "periodic",
  gpu = function(s)
    s:bind("i", "group.x")
  end,
}
