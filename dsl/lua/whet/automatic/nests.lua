-- The kernel's loops as the schedulers weigh them. Nothing here changes the kernel.

--- A loop of `s:outline()`, or the whole kernel, with what lies inside it.
---@class whet.Nest: whet.Node
---@field inner whet.Nest[] the nearest loops inside it that are not small
---@field small whet.Nest[] the small loops inside it, which are to be unrolled
---@field height integer 1 if it has no `inner`
---@field uses whet.Use[] all the accesses inside it
---@field work number the accesses that one run of it makes
---@field is_perfect boolean whether its body is one loop

---@class whet.Use
---@field access whet.Access
---@field times number in one run of the nest

local nests = {}

local UNKNOWN_EXTENT = 16 -- of a loop whose bounds are loaded
local MOST_UNROLLED = 32

---@param access whet.Access
---@param name string
---@return boolean
function nests.is_strided(access, name)
  local step = access.steps[name] or 0
  return step == true or step > 1 or step < -1
end

--- A short loop is better unrolled, unless it could fill a vector itself.
---@param loop whet.Nest
---@return boolean
local function is_small(loop)
  if not loop.is_fixed or #loop.inner > 0 then return false end
  local copies, fills = loop.extent, false
  for _, small in ipairs(loop.small) do copies = math.max(copies, loop.extent * small.copies) end
  for _, use in ipairs(loop.uses) do
    fills = fills or use.access.is_store and use.access.steps[loop.name] == 1 and loop.extent >= 8
  end
  loop.copies = copies
  return copies <= MOST_UNROLLED and not fills
end

---@param node whet.Nest
---@param is_nested boolean whether there is a loop around it
local function weigh(node, is_nested)
  local trips = node.kind == "loop" and math.max(node.extent or UNKNOWN_EXTENT, 0) or 1
  local statements = 0
  node.inner, node.small, node.uses, node.height, node.work = {}, {}, {}, 1, 0
  for i, access in ipairs(node.accesses) do node.uses[i] = {access = access, times = 1} end
  for _, child in ipairs(node.body) do
    if child.kind ~= "array" then
      statements = statements + 1
      weigh(child, is_nested or node.kind == "loop")
      for _, use in ipairs(child.uses) do
        node.uses[#node.uses + 1] = {access = use.access, times = 1.0 * trips * use.times}
      end
      local is_large = child.kind == "loop" and not child.is_small
      local loops = is_large and {child} or child.inner
      table.move(loops, 1, #loops, #node.inner + 1, node.inner)
      table.move(child.small, 1, #child.small, #node.small + 1, node.small)
      if child.is_small then node.small[#node.small + 1] = child end
    end
  end
  for _, loop in ipairs(node.inner) do node.height = math.max(node.height, loop.height + 1) end
  for _, use in ipairs(node.uses) do node.work = node.work + use.times end
  node.is_small = is_nested and node.kind == "loop" and is_small(node)
  node.is_perfect = statements == 1 and node.inner[1] == node.body[#node.body]
end

--- The whole kernel as it now stands.
---@param s whet.Schedule
---@return whet.Nest
function nests.read(s)
  local kernel = {kind = "kernel", accesses = {}, body = s:outline()}
  weigh(kernel, false)
  return kernel
end

--- The first node in `nest`, or itself, that passes the test.
---@param nest whet.Node
---@param test fun(node: whet.Nest): any
---@return whet.Nest?
function nests.search(nest, test)
  if test(nest) then return nest end
  for _, child in ipairs(nest.body or {}) do
    local found = nests.search(child, test)
    if found then return found end
  end
end

--- A loop as it now stands; without a name, the whole kernel.
---@param s whet.Schedule
---@param name? string
---@return whet.Nest
function nests.find(s, name)
  return nests.search(nests.read(s), function(node) return node.name == name end)
end

--- The first access in the nest that passes the test.
---@param nest whet.Nest
---@param test fun(access: whet.Access): any
---@return whet.Access?
function nests.access(nest, test)
  for _, use in ipairs(nest.uses) do
    if test(use.access) then return use.access end
  end
end

--- One access for each array that has one which passes the test.
---@param nest whet.Nest
---@param test fun(access: whet.Access): any
---@return whet.Access[]
function nests.arrays(nest, test)
  local found, seen = {}, {}
  for _, use in ipairs(nest.uses) do
    if not seen[use.access.array] and test(use.access) then
      seen[use.access.array] = true
      found[#found + 1] = use.access
    end
  end
  return found
end

---@param access whet.Access
---@return number
function nests.bytes(access)
  return (access.elements or 0) * access.type.bytes
end

--- The widest type among the arrays that move with the loop.
---@param loop whet.Nest
---@return whet.Type
function nests.element(loop)
  local widest
  for _, use in ipairs(loop.uses) do
    local access = use.access
    if access.steps[loop.name] and (not widest or access.type.bytes > widest.bytes) then
      widest = access.type
    end
  end
  return widest or loop.uses[1] and loop.uses[1].access.type or require("whet").f32
end

--- How many of the nest's accesses would go one by one if the named loop ran side by side.
---@param nest whet.Nest
---@param name string
---@return number
function nests.scatter(nest, name)
  local count = 0
  for _, use in ipairs(nest.uses) do
    if nests.is_strided(use.access, name) then
      count = count + use.times * (use.access.is_store and 2 or 1)
    end
  end
  return count
end

--- Whether every loop inside has one range for all iterations of this one.
---@param loop whet.Nest
---@return boolean
function nests.is_rectangular(loop)
  return not nests.search(loop, function(node)
    return node ~= loop and node.kind == "loop" and (node.follows[loop.name] or not node.extent)
  end)
end

--- The order of an array's dimensions that makes it contiguous along the named loop.
---@param access whet.Access
---@param name string
---@return integer[]
function nests.order_along(access, name)
  local order, last = {}, access.dimensions[name]
  for place = 1, access.rank do
    local dimension = access.is_column_major and access.rank + 1 - place or place
    if dimension ~= last then order[#order + 1] = dimension end
  end
  order[#order + 1] = last
  return order
end

--- Both numbers of a knob's value such as "6x4".
---@param shape string
---@return integer, integer
function nests.pair(shape)
  local first, second = tostring(shape):match("^(%d%d?%d?%d?)x(%d%d?%d?%d?)$")
  if not first then error(("a knob is '%s'; give two numbers, as in 8x4"):format(shape), 0) end
  return tonumber(first), tonumber(second)
end

return nests
