-- MachSuite's matrix product, on flat arrays.
local whet = require "whet"
local directives = require "directives"
local f64, loop = whet.f64, whet.loop
local n = 64

local kernel = whet.kernel "gemm"
local a, b = kernel:input("a", f64, {n * n}), kernel:input("b", f64, {n * n})
local p = kernel:output("p", f64, {n * n})

kernel:algorithm(function()
  whet.scope("n1", function()
    for i in loop("i", 0, n) do
      for j in loop("j", 0, n) do
        local sum = whet.var(f64, 0, "sum")
        for k in loop("k", 0, n) do
          sum.v = sum.v + a[i * n + k] * b[k * n + j]
        end
        p[i * n + j] = sum.v
      end
    end
  end)
end)

kernel:schedule("fpga", {
  knobs = directives.knobs({"j", "k"}),
  apply = function(s, knob)
    directives.ram_ports(s, {"a", "b", "p"})
    directives.partition(s, knob, 1, {"a", "b", "p"})
    directives.apply(s, knob, "n1")
  end,
})

return kernel
