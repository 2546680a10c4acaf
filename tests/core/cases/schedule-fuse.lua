return require "case" {
  formula = "two_steps",
  cpu = function(s)
    s:fuse("i", "j")
  end,
}
