return require "case" {
  formula = "periodic",
  cpu = function(s)
    s:peel("i", {first = 1, last = 1})
  end,
}
