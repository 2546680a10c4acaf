return require "case" {
  formula = "scaled_rows",
  fpga = function(s)
    s:stage("w", "j", {buffers = 2})
    s:stage("z", "j", {buffers = 2})
  end,
}
