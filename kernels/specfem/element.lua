-- The operators of a spectral element of 5 x 5 x 5 points. A field has a list of components, and
-- components, directions and points all count from 0.
local whet = require "whet"
local gll = require "specfem.gll"
local f32, loop, N = whet.f32, whet.loop, gll.count

local function square(name, entry)
  local rows = {}
  for a = 0, N - 1 do
    rows[a] = {}
    for b = 0, N - 1 do rows[a][b] = entry(a, b) end
  end
  return whet.constant(name, f32, rows)
end

local w = gll.weights
local D = square("hprime", gll.derivative)
local wD = square("hprimewgll", function(l, a) return w[l] * gll.derivative(l, a) end)
local ww = square("wgllwgll", function(a, b) return w[a] * w[b] end)

local function sum(count, term)
  local total = 0
  for index = 0, count - 1 do total = total + term(index) end
  return total
end

-- The loops are "PHASE.k", "PHASE.j" and "PHASE.i".
local function each_point(phase, body)
  whet.scope(phase, function()
    for k in loop("k", 0, N) do
      for j in loop("j", 0, N) do
        for i in loop("i", 0, N) do body(k, j, i) end
      end
    end
  end)
end

---@class specfem.Point
---@field at fun(array: whet.Array): whet.Number a per-point array's value here
---@field gradient fun(field: whet.Array): whet.Number[][] `[c][d]` is ∂_d of component c

---@class specfem.Element
local Element = {}
Element.__index = Element

--- The values of a global field, [nglob] or [nglob][components], at this element's points.
---@param name string
---@param global whet.Array
---@return whet.Array field [components][5][5][5]
function Element:gather(name, global)
  local field = whet.array(name, f32, {global.shape[2] or 1, N, N, N})
  each_point("gather", function(k, j, i)
    local node = self.mesh.ibool[self.e][k][j][i]
    if global.rank == 1 then
      field[0][k][j][i] = global[node]
    else
      for c in loop("c", 0, global.shape[2]) do field[c][k][j][i] = global[node][c] end
    end
  end)
  return field
end

--- Subtracts `field` from a global field. Neighbouring elements meet at the nodes they share.
---@param global whet.Array
---@param field whet.Array
function Element:subtract_from(global, field)
  each_point("assemble", function(k, j, i)
    local node = self.mesh.ibool[self.e][k][j][i]
    if global.rank == 1 then
      global[node] = global[node] - field[0][k][j][i]
    else
      for c in loop("c", 0, global.shape[2]) do
        global[node][c] = global[node][c] - field[c][k][j][i]
      end
    end
  end)
end

---@return specfem.Point
function Element:point(k, j, i)
  local point = {}
  function point.at(array) return array[self.e][k][j][i] end

  function point.gradient(field)
    local gradient = {}
    for c = 0, field.shape[1] - 1 do
      local f = field[c]
      local along = {
        [0] = sum(N, function(l) return D[i][l] * f[k][j][l] end),
        sum(N, function(l) return D[j][l] * f[k][l][i] end),
        sum(N, function(l) return D[k][l] * f[l][j][i] end),
      }
      gradient[c] = {}
      for d = 0, 2 do
        gradient[c][d] = sum(3, function(r) return point.at(self.mesh.G[r][d]) * along[r] end)
      end
    end
    return gradient
  end

  return point
end

--- The weak divergence of one vector field for each component.
---@param components integer
---@param vectors fun(point: specfem.Point): whet.Number[][] gives `[c][d]` at a point
---@return whet.Array field [components][5][5][5]
function Element:weak_divergence(components, vectors)
  local shape, G = {components, N, N, N}, self.mesh.G
  local F = {}
  for r = 0, 2 do F[r] = whet.array("flux" .. r, f32, shape) end
  each_point("flux", function(k, j, i)
    local point = self:point(k, j, i)
    local v, J = vectors(point), point.at(self.mesh.jacobian)
    for c = 0, components - 1 do
      for r = 0, 2 do
        F[r][c][k][j][i] = J * sum(3, function(d) return point.at(G[r][d]) * v[c][d] end)
      end
    end
  end)

  local W = whet.array("force", f32, shape)
  each_point("divergence", function(k, j, i)
    for c = 0, components - 1 do
      W[c][k][j][i] = ww[j][k] * sum(N, function(l) return wD[l][i] * F[0][c][k][j][l] end)
        + ww[i][k] * sum(N, function(l) return wD[l][j] * F[1][c][k][l][i] end)
        + ww[i][j] * sum(N, function(l) return wD[l][k] * F[2][c][l][j][i] end)
    end
  end)
  return W
end

--- Element `e` of a mesh.
---@param mesh specfem.Mesh
---@param e whet.Number
---@return specfem.Element
return function(mesh, e) return setmetatable({mesh = mesh, e = e}, Element) end
