return require "case" {
  formula = "eliminated",
  cpu = function(s)
    s:split("step", 4)
    s:peel("i", {align = 4})
  end,
}
