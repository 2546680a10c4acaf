return require "case" {
  formula = "five_points",
  cpu = function(s)
    s:prefetch("w", (s:split("i", 8)), 4, {new = true})
  end,
}
