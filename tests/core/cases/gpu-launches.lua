return require "case" {
  formula = "time_steps",
  gpu = function(s)
    s:bind("i", "group.x")
    s:bind("j", "group.x")
  end,
}
