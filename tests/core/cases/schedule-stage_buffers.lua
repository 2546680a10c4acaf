return require "case" {
  formula = "scaled_rows",
  cpu = function(s)
    s:stage("w", "j", {buffers = 2})
  end,
}
