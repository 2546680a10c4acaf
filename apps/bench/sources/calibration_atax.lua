-- PolyBench's y = A' (A x), on local copies.
local whet = require "whet"
local directives = require "directives"
local f32, loop = whet.f32, whet.loop
local n = 64

local kernel = whet.kernel "atax"
local a_in, x_in = kernel:input("a_in", f32, {n, n}), kernel:input("x_in", f32, {n})
local y_out = kernel:output("y_out", f32, {n})

kernel:algorithm(function()
  local a, x = whet.array("a", f32, {n, n}), whet.array("x", f32, {n})
  local y, t = whet.array("y", f32, {n}), whet.array("t", f32, {n})
  for i in loop("load_i", 0, n) do
    x[i], y[i], t[i] = x_in[i], 0, 0
    for j in loop("load_j", 0, n) do a[i][j] = a_in[i][j] end
  end
  whet.scope("n1", function()
    for i in loop("i", 0, n) do
      for j in loop("j", 0, n) do t[i] = t[i] + a[i][j] * x[j] end
    end
  end)
  whet.scope("n2", function()
    for i in loop("i", 0, n) do
      for j in loop("j", 0, n) do y[j] = y[j] + a[i][j] * t[i] end
    end
  end)
  for i in loop("store_i", 0, n) do y_out[i] = y[i] end
end)

kernel:schedule("fpga", {
  knobs = directives.knobs({"i", "j"}, {"i", "j"}),
  apply = function(s, knob)
    directives.ram_ports(s, {"a_in", "x_in"})
    s:port(y_out, "fifo")
    directives.partition(s, knob, 2, {"a_in", "a"})
    directives.partition(s, knob, 1, {"x", "y", "t"})
    directives.copy(s, knob, "load_j")
    directives.apply(s, knob, "n1")
    directives.apply(s, knob, "n2")
    directives.copy(s, knob, "store_i")
  end,
})

return kernel
