return require "case" {
  formula = "scaled",
  cpu = function(s)
    s:split("i", {size = 4, shift = 1})
  end,
}
