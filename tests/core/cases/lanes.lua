return require "case" {
  formula = "scaled", n = 101,
  cpu = function(s)
    s:vectorize("i")
  end,
}
