return require "case" {
  arrays = "x a",
  algorithm = function(t, loop)
    for j in loop("j", 0, t.n) do
      for i in loop("i", 0, t.n) do t.a[j] = t.a[j] + t.x[i] * t.x[j] end
    end
  end,
  cpu = function(s)
    local tile, point = s:split("j", 4)
    s:stage("x", tile, {along = point})
  end,
}
