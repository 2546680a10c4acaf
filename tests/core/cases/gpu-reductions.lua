return require "case" {
  formula = "total", n = 8,
  gpu = function(s)
    local group, item = s:split("i", 4)
    s:bind(group, "group.x", {reduce = "private"})
    s:bind(item, "item.x", {reduce = "private"})
  end,
}
