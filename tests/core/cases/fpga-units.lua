return require "case" {
  formula = "scaled_rows",
  fpga = function(s)
    local unit = s:split("j", {parts = 2})
    s:replicate(unit)
  end,
}
