return require "case" {
  formula = "two_steps",
  cpu = function(s)
    s:compute_at("half", (s:split("j", 4)))
  end,
}
