-- MachSuite's 3 x 3 filter, on flat arrays. The result is in-out, as its rim is not written.
local whet = require "whet"
local directives = require "directives"
local i32, loop = whet.i32, whet.loop
local rows, columns = 128, 64

local kernel = whet.kernel "stencil2d"
local x, f = kernel:input("x", i32, {rows * columns}), kernel:input("f", i32, {9})
local y = kernel:inout("y", i32, {rows * columns})

kernel:algorithm(function()
  whet.scope("n1", function()
    for r in loop("r", 0, rows - 2) do
      for c in loop("c", 0, columns - 2) do
        local sum = whet.var(i32, 0, "sum")
        for p in loop("p", 0, 3) do
          for q in loop("q", 0, 3) do
            sum.v = sum.v + f[3 * p + q] * x[(r + p) * columns + c + q]
          end
        end
        y[r * columns + c] = sum.v
      end
    end
  end)
end)

kernel:schedule("fpga", {
  knobs = directives.knobs({"c", "p", "q"}),
  apply = function(s, knob)
    directives.ram_ports(s, {"x", "f", "y"})
    directives.partition(s, knob, 1, {"x", "y"})
    directives.apply(s, knob, "n1")
  end,
})

return kernel
