return require "case" {
  formula = "taps", n = 6,
  cpu = function(s)
    s:unroll("i")
  end,
}
