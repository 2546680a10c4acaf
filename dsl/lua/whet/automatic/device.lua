-- Automatic schedules for a GPU. Each nest is a launch, and the host keeps the serial loops.
local arrange = require "whet.automatic.arrange"
local nests = require "whet.automatic.nests"
local products = require "whet.automatic.products"
local recipe = require "whet.recipes.product_device"

local device = {}

local ITEMS_TO_FILL = 1024 -- for each compute unit
local SUMMERS = {32, 64, 128, 256, 512, first = 128}
local TURNS = {1, 4, 8, first = 4}
local TILES = {"4x4", "8x4", "8x8", first = "8x4", second = "8x8"}

--- The loops from this one inwards, while each holds just one.
---@param s whet.Schedule
---@param loop whet.Nest
---@return whet.Nest[] independent loops, outermost first
---@return whet.Nest? the loop that sums inside them
local function band_of(s, loop)
  local free = {}
  while loop and loop.extent and s:dependence(loop.name) == "none" do
    free[#free + 1] = loop
    loop = #loop.inner == 1 and (loop.is_perfect or s:dependence(loop.inner[1].name) ~= "none")
      and loop.inner[1]
  end
  return free, loop and s:dependence(loop.name) == "reduction" and loop or nil
end

--- Takes from the list the loop whose neighbours touch neighbouring elements.
---@param free whet.Nest[]
---@return whet.Nest
local function take_most_contiguous(free)
  local best = #free
  local function scatter(index) return nests.scatter(free[1], free[index].name) end
  for i = #free - 1, 1, -1 do
    if scatter(i) < scatter(best) then best = i end
  end
  return table.remove(free, best)
end

--- The loops beyond the axes stay in each group.
---@param s whet.Schedule
---@param loops whet.Loop[] innermost first
---@param options? whet.Reduce
local function bind_groups(s, loops, options)
  for i, axis in ipairs {"group.x", "group.y", "group.z"} do
    if loops[i] then s:bind(loops[i], axis, options) end
  end
end

--- Each item has `rows` by `run` iterations.
---@param s whet.Schedule
---@param free whet.Nest[]
---@param shape {across: integer, down: integer, rows: integer, run: integer}
local function tile_items(s, free, shape)
  local rest = {table.unpack(free)}
  local x, y = take_most_contiguous(rest), table.remove(rest)
  local across = y and shape.across or shape.across * shape.down
  local width = across * shape.run
  local shift = (x.first or 0) % width
  local group_x, item_x = s:split(x.name, shift > 0 and {size = width, shift = shift} or width)
  local groups, items, own = {group_x}, {item_x}, {}
  if shape.run > 1 then items[1], own[1] = s:split(item_x, shape.run) end
  if y then groups[2], items[2] = s:split(y.name, shape.down * shape.rows) end
  if y and shape.rows > 1 then items[2], own[#own + 1] = s:split(items[2], shape.rows) end
  for i = #rest, 1, -1 do groups[#groups + 1] = rest[i].name end

  local order = {}
  for _, loops in ipairs {groups, items, own} do
    for i = #loops, 1, -1 do order[#order + 1] = loops[i] end
  end
  s:reorder(order)
  for _, loop in ipairs(own) do s:unroll(loop) end
  bind_groups(s, groups)
  s:bind(items[1], "item.x")
  if y then s:bind(items[2], "item.y") end
end

--- The items of a group share a sum along which the arrays lie.
---@param planner whet.Planner
---@param free whet.Nest[]
---@param sum whet.Nest
local function share_sum(planner, free, sum)
  local s, groups = planner.s, {}
  local items = planner:choose("summers", SUMMERS)
  for i = #free, 1, -1 do groups[#groups + 1] = free[i].name end
  local rest = sum.name
  if #free == 0 then groups[1], rest = s:split(rest, 16 * items) end
  local turn, item = s:split(rest, items)
  s:unroll(turn, planner:choose("turns", TURNS))
  bind_groups(s, groups, #free == 0 and {reduce = "private"} or nil)
  s:bind(item, "item.x", {reduce = "private"})
end

--- Too few sums to fill the device are cut into parts, each of which a group adds in.
---@param planner whet.Planner
---@param free whet.Nest
---@param sum whet.Nest
local function part_sums(planner, free, sum)
  local s = planner.s
  local group, item = s:split(free.name, planner:choose("summers", SUMMERS))
  local part, term = s:split(sum.name, planner:choose("terms", {16, 32, 64, 128, 256, first = 64}))
  s:reorder(part, group, item, term)
  for _, total in ipairs(nests.arrays(sum, function(access)
    return access.is_update and not access.steps[sum.name]
  end)) do s:stage(total.array, item) end
  s:unroll(term, planner:choose("turns", TURNS))
  s:bind(group, "group.x")
  s:bind(part, "group.y", {reduce = "atomic"})
  s:bind(item, "item.x")
end

---@param planner whet.Planner
---@param found whet.FoundProduct
local function tile_product(planner, found)
  local rows, columns = nests.pair(planner:choose("tile", TILES))
  local down, across = nests.pair(planner:choose("warps", {"2x1", "2x2", "4x2", first = "2x2"}))
  local depth = planner:choose("depth", {8, 16, 32, first = 16})
  products.square(planner.s, found)
  found.is_tall = found.counts.m > math.max(found.counts.n, planner.target.grid_extent[2])
  recipe.tile_for_warps(planner.s, found, {
    rows = rows, columns = columns, warps_down = down, warps_across = across, depth = depth,
    across = math.min(8, planner.target.warp_size), unroll = depth,
    buffers = planner:choose("buffers", {1, 2, first = 2}),
  }, planner.target)
end

--- A recurrence takes a stretch of its arrays into registers at once, so that no step waits for
--- device memory.
---@param planner whet.Planner
---@param loop whet.Nest
---@return boolean
local function hold_stretches(planner, loop)
  local s = planner.s
  local length = planner:choose("stretch", {1, 8, 16, 32, first = 16, second = 32})
  return length > 1 and planner:attempt(("loop %s works in memory"):format(loop.name), function()
    local shift = (loop.first or 0) % length
    local stretch, step = s:split(loop.name, shift > 0 and {size = length, shift = shift} or length)
    for _, access in ipairs(nests.arrays(loop, function(access) return access.steps[loop.name] end))
    do
      s:stage(access.array, stretch, {memory = "private"})
    end
    s:unroll(step)
  end)
end

local ONE_EACH = {across = 32, down = 8, rows = 1, run = 1}

---@param planner whet.Planner
---@param loop whet.Nest
---@param free whet.Nest[]
---@param sum? whet.Nest
---@return boolean
local function schedule_fully(planner, loop, free, sum)
  local s, outputs, least = planner.s, 1, math.huge
  local found = products.at(s, loop)
  local function attempt(steps, ...)
    local arguments = {...}
    return planner:attempt(("loop %s has one item for each iteration"):format(loop.name),
      function() steps(planner, table.unpack(arguments)) end)
  end
  if found then return attempt(tile_product, found) end
  for _, each in ipairs(free) do
    outputs, least = outputs * each.extent, math.min(least, nests.scatter(loop, each.name))
  end
  local are_few = outputs < ITEMS_TO_FILL * planner.target.threads
  local is_long = sum and (sum.extent or 64) >= 64
  if is_long and (nests.scatter(loop, sum.name) < least or are_few and outputs < 64) then
    return attempt(share_sum, free, sum)
  elseif is_long and are_few and #free == 1 and sum.extent and nests.is_rectangular(loop) then
    return attempt(function()
      arrange.distribute(s, loop)
      part_sums(planner, free[1], sum)
    end)
  elseif #free == 0 then
    return false
  end
  local across, down = nests.pair(planner:choose("group", {
    "32x1", "32x4", "32x8", "64x2", "128x1", "256x1", first = are_few and "32x1" or "64x2",
  }))
  local shape = {across = across, down = down, rows = 1, run = 1}
  if not are_few and free[#free].height == 1 then
    shape.run = planner:choose("run", {1, 2, 4, first = 1, second = 4})
    shape.rows = #free > 1 and planner:choose("rows", {1, 2, 4, 8, first = 4, second = 1}) or 1
  end
  local inner = free[#free].inner[1]
  return attempt(function()
    tile_items(s, free, shape)
    if not inner or inner.height > 1 then return end
    if are_few and s:dependence(inner.name) == "serial" and hold_stretches(planner, inner) then
      return
    end
    s:unroll(inner.name, planner:choose("turns", TURNS))
  end)
end

--- Parts a nest that sums along its rows and its columns at once, so that each part has outputs of
--- its own.
---@param s whet.Schedule
---@param loop whet.Nest
---@return string? the new first loop
local function part_crossed_sums(s, loop)
  local inner = loop.height == 2 and #loop.inner == 1 and loop.inner[1]
  if not inner or s:dependence(loop.name) ~= "reduction"
    or s:dependence(inner.name) ~= "reduction" then return end
  for _, sum in ipairs(nests.arrays(inner, function(access) return access.is_update end)) do
    local is_cut, first = s:try(function()
      local part = s:fission(loop.name, {store = sum.array})
      if s:dependence(loop.name) ~= "none" and s:dependence(inner.name) ~= "none" then
        s:reject("still crossed")
      end
      return part
    end)
    if is_cut then return first.name end
  end
end

--- Cuts independent loops from what they hold, and brings them out of serial ones.
---@param s whet.Schedule
---@param name string
---@param is_full boolean
local function expose(s, name, is_full)
  local loop = nests.find(s, name)
  if products.at(s, loop) then return end
  local first = part_crossed_sums(s, loop)
  if first then
    expose(s, first, is_full)
    return expose(s, name, is_full)
  end
  local carried = s:dependence(name)
  local inner = loop.inner[1]
  -- A loop that is cut leaves its private arrays in device memory, which only scalars are worth.
  local is_cut = carried ~= "serial" and not nests.search(loop, function(node)
    return node.kind == "array" and node.rank > 0
  end) and (#loop.inner > 1 or inner and (s:dependence(inner.name) == "none"
    or is_full and loop.height == 2 and nests.scatter(loop, name) < nests.scatter(loop, inner.name)
      and loop.extent and loop.extent <= 1 << 16))
  for _, part in ipairs(is_cut and arrange.distribute(s, loop) or {name}) do
    for _, each in ipairs(nests.find(s, part).inner) do expose(s, each.name, is_full) end
    local outer = nests.find(s, part)
    local lifted = outer.is_perfect and outer.inner[1].name
    if lifted and s:dependence(part) ~= "none" and s:dependence(lifted) == "none" then
      s:try(function()
        s:reorder(lifted, part)
        if s:dependence(lifted) ~= "none" then s:reject("no longer independent") end
      end)
    end
  end
end

---@param planner whet.Planner
---@param nest whet.Nest
---@param is_full boolean
local function schedule_launches(planner, nest, is_full)
  local s = planner.s
  for _, loop in ipairs(nest.inner) do
    local free, sum = band_of(s, loop)
    local done = is_full and schedule_fully(planner, loop, free, sum)
      or #free > 0 and planner:attempt(("loop %s runs on one item"):format(loop.name), function()
        tile_items(s, free, ONE_EACH)
      end)
    if not done then schedule_launches(planner, loop, is_full) end
  end
end

---@param planner whet.Planner
---@param is_full boolean
local function schedule(planner, is_full)
  local s = planner.s
  for _, loop in ipairs(nests.read(s).inner) do expose(s, loop.name, is_full) end
  local kernel = nests.read(s)
  schedule_launches(planner, kernel, is_full)
  for _, small in ipairs(kernel.small) do s:try(s.unroll, s, small.name) end
end

--- One work-item for each output.
---@param planner whet.Planner
function device.simple(planner)
  schedule(planner, false)
end

---@param planner whet.Planner
function device.full(planner)
  local s = planner.s
  arrange.collapse_short(s, nests.read(s))
  products.isolate(s)
  arrange.fuse(planner, {"none", "aligned", first = "aligned", second = "none", reshapes = true})
  schedule(planner, true)
end

return device
