return require "case" {
  formula = "eliminated",
  cpu = function(s) s:stage("a", "step", {along = "i"}) end,
}
