-- A mesh of hexahedral spectral elements, as arguments of a kernel.
local whet = require "whet"
local N = require("specfem.gll").count

---@class specfem.Mesh
---@field nspec whet.Number elements
---@field nglob whet.Number nodes
---@field ibool whet.Array the node of each point, from 0
---@field G whet.Array[][] `G[r][d]` is the derivative of reference coordinate r along x_d
---@field jacobian whet.Array
---@field per_point whet.Array[] every argument that has a value for each point
---@field property fun(name: string): whet.Array declares another such argument

-- Elements fill a near cube layer by layer. Nodes are numbered as the elements first meet them,
-- which is how SPECFEM3D orders them; if there are more than nglob, the numbers start again.
local function number_block(ibool, nspec, nglob)
  local side = math.ceil(nspec ^ (1 / 3) - 1e-9)
  local row = (N - 1) * side + 1
  local numbers, count = {}, 0
  for e = 0, nspec - 1 do
    local corner = (N - 1) * (e % side + row * (e // side % side + row * (e // side // side)))
    for k = 0, N - 1 do
      local plane = ibool[e][k]
      for j = 0, N - 1 do
        local line, first = plane[j], corner + row * (j + row * k) + 1
        for i = 0, N - 1 do
          local node = numbers[first + i]
          if not node then node, numbers[first + i], count = count, count, count + 1 end
          line[i] = node % nglob
        end
      end
    end
  end
end

--- Declares the sizes, `ibool` and the geometry, and generates the test mesh.
---@param k whet.Kernel
---@return specfem.Mesh
return function(k)
  local mesh = {nspec = k:size("nspec", 8000), nglob = k:size("nglob", 531441), G = {}}
  local shape = {mesh.nspec, N, N, N}
  mesh.ibool = k:input("ibool", whet.i32, shape)
  mesh.per_point = {mesh.ibool}

  function mesh.property(name)
    local array = k:input(name, whet.f32, shape)
    table.insert(mesh.per_point, array)
    return array
  end

  for r, coordinate in ipairs {"xi", "eta", "gamma"} do
    mesh.G[r - 1] = {}
    for d, axis in ipairs {"x", "y", "z"} do
      mesh.G[r - 1][d - 1] = mesh.property(coordinate .. axis)
    end
  end
  mesh.jacobian = mesh.property "jacobian"
  k:data(function(data, sizes) number_block(data.ibool, sizes.nspec, sizes.nglob) end)
  return mesh
end
