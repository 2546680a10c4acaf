return require "case" {
  formula = "scaled_rows",
  cpu = function(s)
    s:collapse("j", "i")
  end,
}
