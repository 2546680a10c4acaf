return require "case" {
  formula = "time_steps",
  cpu = function(s)
    s:shift("j", 1)
    s:fuse("i", "j")
  end,
}
