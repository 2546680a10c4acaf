-- Finds the matrix products in a kernel, however their loops are ordered and whatever surrounds
-- their sum, and describes them as the recipes need.
local nests = require "whet.automatic.nests"

---@class whet.FoundProduct: whet.Product
---@field loops whet.Nest[] outermost first
---@field counts {m: integer, n: integer, k: integer}
---@field element whet.Type
---@field is_private boolean the sum is a variable of one element's own

local products = {}

local SHORTEST = 8 -- below this a loop is not worth a tile

---@param top whet.Nest
---@param sum whet.Access
---@param loops whet.Nest[]
---@return whet.Nest?, whet.Nest?, whet.Nest? rows, columns, terms
local function roles(top, sum, loops)
  local free, terms = {}, nil
  local function declares_sum(node) return node.kind == "array" and node.array == sum.array end
  for _, loop in ipairs(loops) do
    if (loop.extent or 0) < SHORTEST then return end
    if sum.steps[loop.name] or nests.search(loop, declares_sum) then
      free[#free + 1] = loop
    else
      terms = loop
    end
  end
  if #free ~= 2 then return end
  local outer, inner = free[1].name, free[2].name
  local stored = sum.steps[inner] and sum or nests.access(top, function(access)
    return access.is_store and access.steps[outer] and access.steps[inner]
  end)
  if stored and stored.steps[outer] == 1 then return free[2], free[1], terms end
  return free[1], free[2], terms
end

---@param loops whet.Nest[] three, each inside the last
---@return whet.FoundProduct?
local function describe(loops)
  local stores = nests.arrays(loops[3], function(access) return access.is_store end)
  local sum = stores[1]
  if #stores ~= 1 or not sum.is_update or sum.is_indirect then return end
  local rows, columns, terms = roles(loops[1], sum, loops)
  if not rows then return end
  local function operands(own, other)
    local list = {}
    for i, access in ipairs(nests.arrays(loops[3], function(access)
      return access.steps[terms.name] and access.steps[own.name] and not access.steps[other.name]
    end)) do
      list[i] = {
        array = access.array, order = nests.order_along(access, own.name),
        is_turned = nests.is_strided(access, own.name),
      }
    end
    return list
  end
  local left, right = operands(rows, columns), operands(columns, rows)
  if #left == 0 or #right == 0 then return end
  return {
    rows = rows.name, columns = columns.name, terms = terms.name, left = left, right = right,
    result = sum.array, loops = loops, element = sum.type, is_private = not sum.steps[rows.name],
    counts = {m = rows.extent, n = columns.extent, k = terms.extent},
  }
end

--- The first product whose outermost loop this is, as far as its accesses show.
---@param top whet.Nest
---@return whet.FoundProduct?
local function candidate(top)
  for _, middle in ipairs(top.inner) do
    for _, bottom in ipairs(middle.inner) do
      local found = bottom.height == 1 and describe {top, middle, bottom}
      if found then return found end
    end
  end
end

--- The product that this nest is, if it has no other loops.
---@param s whet.Schedule
---@param top whet.Nest
---@return whet.FoundProduct?
function products.at(s, top)
  local found = top.height == 3 and #top.inner == 1 and #top.inner[1].inner == 1 and candidate(top)
  if found and s:dependence(found.rows) == "none" and s:dependence(found.columns) == "none" then
    return found
  end
end

--- Cuts from around each product all but what sets and uses a private sum.
---@param s whet.Schedule
---@param nest whet.Nest
---@return boolean whether anything changed
local function isolate_one(s, nest)
  local found = nest.kind == "loop" and candidate(nest)
  local is_bare = found and nest.is_perfect and found.loops[2].is_perfect
  if found and not is_bare and not (found.is_private and products.at(s, nest)) then
    local inner = found.loops[found.is_private and #found.loops[2].inner == 1 and 2 or 3].name
    if s:try(function()
      local before = s:try(s.fission, s, nest.name, inner)
      local after = s:try(s.fission, s, nest.name, inner, {after = true})
      if not (before or after) or not products.at(s, nests.find(s, nest.name)) then
        s:reject("no product")
      end
    end) then return true end
  end
  for _, loop in ipairs(nest.inner) do
    if isolate_one(s, loop) then return true end
  end
  return false
end

---@param s whet.Schedule
function products.isolate(s)
  repeat until not isolate_one(s, nests.read(s))
end

--- Turns a triangle into a rectangle with a guard, so that its tiles line up.
---@param s whet.Schedule
---@param found whet.FoundProduct
function products.square(s, found)
  for i, outer in ipairs(found.loops) do
    for j = i + 1, #found.loops do
      local inner = found.loops[j]
      if inner.follows[outer.name] then
        s:reorder(inner.name, outer.name)
        s:reorder(outer.name, inner.name)
        found.is_triangular = true
      end
    end
  end
end

return products
