-- PolyBench's lower triangle of alpha A A' + beta B, on local copies.
local whet = require "whet"
local directives = require "directives"
local f32, loop = whet.f32, whet.loop
local n = 64

local kernel = whet.kernel "syrk"
local alpha, beta = kernel:scalar("alpha", f32, 1.5), kernel:scalar("beta", f32, 1.2)
local a_in, b_in = kernel:input("a_in", f32, {n, n}), kernel:input("b_in", f32, {n, n})
local c_out = kernel:output("c_out", f32, {n, n})

kernel:algorithm(function()
  local a0, a1 = whet.array("a0", f32, {n, n}), whet.array("a1", f32, {n, n})
  local b, c = whet.array("b", f32, {n, n}), whet.array("c", f32, {n, n})
  for i in loop("load_i", 0, n) do
    for j in loop("load_j", 0, n) do
      a0[i][j] = a_in[i][j]
      a1[i][j] = a_in[i][j]
      b[i][j] = b_in[i][j]
      c[i][j] = 0
    end
  end
  whet.scope("n1", function()
    for i in loop("i", 0, n) do
      for j in loop("j", 0, n) do
        for k in loop("k", 0, n) do c[i][j] = c[i][j] + alpha * a0[i][k] * a1[j][k] end
      end
    end
  end)
  whet.scope("n2", function()
    for i in loop("i", 0, n) do
      for j in loop("j", 0, n) do c[i][j] = c[i][j] + beta * b[i][j] end
    end
  end)
  for i in loop("store_i", 0, n) do
    for j in loop("store_j", 0, n) do c_out[i][j] = whet.select(whet.le(j, i), c[i][j], 0) end
  end
end)

kernel:schedule("fpga", {
  knobs = directives.knobs({"j", "k"}, {"i", "j"}),
  apply = function(s, knob)
    directives.ram_ports(s, {"a_in", "b_in"})
    s:port(c_out, "fifo")
    directives.partition(s, knob, 2, {"a_in", "b_in", "c_out", "a0", "a1", "b", "c"})
    directives.copy(s, knob, "load_j")
    directives.apply(s, knob, "n1")
    directives.apply(s, knob, "n2")
    directives.copy(s, knob, "store_j")
  end,
})

return kernel
