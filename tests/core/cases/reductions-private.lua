return require "case" {
  formula = "total",
  cpu = function(s)
    s:parallel("i", {reduce = "private"})
  end,
}
