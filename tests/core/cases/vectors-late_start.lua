return require "case" {
  formula = "eliminated",
  cpu = function(s)
    s:vectorize(select(2, s:peel("i", {align = 4})))
  end,
}
