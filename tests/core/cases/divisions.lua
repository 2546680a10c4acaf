return require "case" {
  formula = "periodic",
  cpu = function(s)
    s:unroll("i", 1)
  end,
}
