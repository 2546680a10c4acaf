return require "case" {
  formula = "scaled",
  cpu = function(s)
    s:split("i", 4)
  end,
}
