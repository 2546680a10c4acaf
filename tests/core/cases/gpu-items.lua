return require "case" {
  formula = "total", n = 4,
  gpu = function(s)
    local _, item = s:split("i", 4)
    s:bind(item, "item.x", {reduce = "private"})
  end,
}
