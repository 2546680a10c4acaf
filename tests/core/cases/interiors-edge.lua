return require "case" {
  formula = "scaled_rows", m = 5, n = 16,
  cpu = function(s)
    s:unroll((select(2, s:split("j", 2))))
    s:vectorize("i")
  end,
}
