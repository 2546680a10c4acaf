return require "case" {
  formula = "padded",
  cpu = function(s)
    s:stage("x", (s:split("i", 4)))
  end,
}
