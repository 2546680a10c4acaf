return require "case" {
  arrays = "w x z", n = 12,
  algorithm = function(t, loop)
    for j in loop("j", 0, t.m) do
      t.z[j][0] = 0
      for i in loop("i", 0, t.n) do t.z[j][0] = t.z[j][0] + t.w[j][i] * t.x[i] end
    end
  end,
  gpu = function(s)
    local group, item = s:split("j", 2)
    local tile = s:split("i", 4)
    s:bind(group, "group.x")
    s:bind(item, "item.x")
    s:stage("x", tile, {memory = "local", buffers = 2})
  end,
}
