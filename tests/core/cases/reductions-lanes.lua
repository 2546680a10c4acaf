return require "case" {
  formula = "total", n = 100,
  cpu = function(s)
    s:vectorize("i", {reduce = "private"})
  end,
}
