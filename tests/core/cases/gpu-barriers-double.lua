return require "case" {
  formula = "product", n = 12,
  gpu = function(s)
    local group, item = s:split("j", 2)
    local tile = s:split("i", 4)
    s:bind(group, "group.x")
    s:bind(item, "item.x")
    s:stage("x", tile, {memory = "local", buffers = 2})
  end,
}
