return require "case" {
  formula = "scaled", n = 11,
  cpu = function(s)
    s:unroll("i", 3)
  end,
}
