return require "case" {
  arrays = "x at a",
  algorithm = function(t, loop)
    for i in loop("i", 0, t.n) do
      local to = t.at[i] % t.n
      t.a[to] = t.a[to] + t.x[i]
    end
  end,
  cpu = function(s)
    s:parallel("i", {reduce = "serial"})
  end,
}
