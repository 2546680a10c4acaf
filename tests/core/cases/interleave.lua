return require "case" {
  formula = "taps", n = 12,
  cpu = function(s)
    s:vectorize("i")
  end,
}
