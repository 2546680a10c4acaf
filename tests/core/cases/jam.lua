return require "case" {
  formula = "column_sums", n = 8,
  cpu = function(s)
    s:vectorize((select(2, s:split("i", 4))))
  end,
}
