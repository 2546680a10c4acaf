return require "case" {
  formula = "scaled_rows",
  cpu = function(s)
    s:prefetch("w", "j", 2, (s:split("i", 8)))
  end,
}
