return require "case" {
  formula = "periodic", n = 30,
  cpu = function(s)
    s:vectorize((select(2, s:split("i", 4))))
  end,
}
