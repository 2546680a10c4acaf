return require "case" {
  formula = "padded",
  cpu = function(s)
    s:split("i", 5)
    s:stream("y")
  end,
}
