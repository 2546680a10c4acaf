-- y = alpha a x + beta b x
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "polybench_gesummv"
local n = k:size("n", 4096)
local alpha, beta = k:scalar("alpha", f32, 1.5), k:scalar("beta", f32, 1.2)
local a, b = k:input("a", f32, {n, n}), k:input("b", f32, {n, n})
local x, y = k:input("x", f32, {n}), k:output("y", f32, {n})
k:flops(4 * n * n)

k:algorithm(function()
  for i in loop("i", 0, n) do
    local ax, bx = whet.var(f32, 0, "ax"), whet.var(f32, 0, "bx")
    for j in loop("j", 0, n) do
      ax.v = ax.v + a[i][j] * x[j]
      bx.v = bx.v + b[i][j] * x[j]
    end
    y[i] = alpha * ax.v + beta * bx.v
  end
end)

return k
