return require "case" {
  formula = "transposed", m = 16, n = 12,
  cpu = function(s)
    s:stage("w", nil, {order = {2, 1}})
  end,
}
