-- Analysis undoes synthesis, and the magic filters are adjoint in pairs. The reference is the
-- identity's plain side, so the shipped formulas are judged by something other than themselves.
local whet = require "whet"
local f64, loop = whet.f64, whet.loop

local k = whet.kernel "wavelets"
local n = k:size("n", 3)
local x = k:input("x", f64, {2 * n})
local w = k:input("w", f64, {n + 15})
local periodic, free = k:output("periodic", f64, {2 * n}), k:output("free", f64, {2 * n})
local products = k:output("products", f64, {2})
k:knobs {side = {"left", "right"}}

-- One line is its own transpose.
local function filtered(name, from, length)
  local to = whet.array(name .. "_result", f64, {length})
  whet.scope(name, function()
    whet.call(require("bigdft." .. name), {
      n = n, x = whet.view(from, {1, from.shape[1]}), y = whet.view(to, {length, 1}),
    })
  end)
  return to
end

local function part(name, from, length)
  local to = whet.array(name, f64, {length})
  for i in loop(name .. "_i", 0, length) do to[i] = from[i] end
  return to
end

local function multiply(index, a, b)
  products[index] = 0
  for i in loop("term" .. index, 0, a.shape[1]) do
    products[index] = products[index] + a[i] * b[i]
  end
end

k:algorithm(function(knob)
  local u, v = part("u", x, n), part("v", w, n)
  local back_periodic, back_free = x, x
  if knob.side == "left" then
    multiply(0, filtered("magic_per", u, n), v)
    multiply(1, filtered("magic_grow", u, n + 15), w)
  else
    multiply(0, u, filtered("magic_per_t", v, n))
    multiply(1, u, filtered("magic_shrink", w, n))
    back_periodic = filtered("analysis_per", filtered("synthesis_per", x, 2 * n), 2 * n)
    back_free = filtered("analysis_shrink", filtered("synthesis_grow", x, 2 * n + 14), 2 * n)
  end
  for i in loop("i", 0, 2 * n) do periodic[i], free[i] = back_periodic[i], back_free[i] end
end)

k:schedule("cpu", {})

return k
