return require "case" {
  formula = "column_sums", n = 8,
  gpu = function(s)
    local group, item = s:split("i", 4)
    s:bind(group, "group.x")
    s:bind(item, "item.x")
    s:reorder("j", item)
  end,
}
