return require "case" {
  formula = "periodic",
  cpu = function(s)
    s:stage("x", (s:split("i", 4)))
  end,
}
