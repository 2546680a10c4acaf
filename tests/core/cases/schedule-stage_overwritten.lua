return require "case" {
  formula = "scaled",
  cpu = function(s)
    s:stage("y", (s:split("i", 4)))
  end,
}
