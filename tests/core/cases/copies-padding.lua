return require "case" {
  formula = "padded", n = 300,
  cpu = function(s)
    s:stage("x", nil)
  end,
}
