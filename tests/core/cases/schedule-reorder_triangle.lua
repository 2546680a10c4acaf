return require "case" {
  arrays = "x a",
  algorithm = function(t, loop)
    for j in loop("j", 0, t.n) do
      for i in loop("i", j, t.n) do t.a[i] = t.a[i] + t.x[j] end
    end
  end,
  cpu = function(s)
    s:reorder("i", "j")
  end,
}
