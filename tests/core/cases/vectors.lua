return require "case" {
  formula = "scaled", n = 7,
  cpu = function(s)
    s:vectorize("i")
  end,
}
