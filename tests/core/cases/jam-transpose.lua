return require "case" {
  formula = "transposed", m = 2, n = 2,
  cpu = function(s)
    s:unroll("i")
    s:vectorize("j")
  end,
}
