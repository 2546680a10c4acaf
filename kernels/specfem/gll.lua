-- Gauss-Lobatto-Legendre quadrature of degree 4, on -1..1. Everything counts from 0.
local gll = {count = 5}

gll.points = {[0] = -1, -math.sqrt(3 / 7), 0, math.sqrt(3 / 7), 1}
gll.weights = {[0] = 1 / 10, 49 / 90, 32 / 45, 49 / 90, 1 / 10}

local function legendre(t) return (35 * t ^ 4 - 30 * t ^ 2 + 3) / 8 end

--- The derivative at point `a` of the Lagrange polynomial of point `b`.
---@param a integer
---@param b integer
---@return number
function gll.derivative(a, b)
  local t = gll.points
  if a == b then return a == 0 and -5 or a == 4 and 5 or 0 end
  return legendre(t[a]) / (legendre(t[b]) * (t[a] - t[b]))
end

return gll
