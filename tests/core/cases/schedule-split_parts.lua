return require "case" {
  formula = "scaled",
  cpu = function(s)
    s:split("i", {parts = 3})
  end,
}
