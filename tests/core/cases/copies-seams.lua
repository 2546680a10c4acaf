return require "case" {
  formula = "periodic", n = 300,
  cpu = function(s)
    s:stage("x", nil)
  end,
}
