return require "case" {
  formula = "scaled_rows", n = 32,
  cpu = function(s)
    local pair = s:split("j", 2)
    s:prefetch("w", pair, 1, (s:split("i", 8)))
  end,
}
