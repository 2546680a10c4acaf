-- Changes to the shape of the loops that come before any is given to vectors, items or a pipeline.
local nests = require "whet.automatic.nests"
local products = require "whet.automatic.products"

local arrange = {}

--- Joins a short innermost loop, such as over the colours of a pixel, with the loop around it.
---@param s whet.Schedule
---@param nest whet.Nest
function arrange.collapse_short(s, nest)
  local short = nest.kind == "loop" and #nest.body == 1 and nest.body[1]
  if short and short.is_small and not nests.access(nest, function(access)
    local step = access.steps[short.name] or 0
    return step == true or (access.steps[nest.name] or 0) ~= step * short.extent
  end) and s:try(s.collapse, s, nest.name, short.name) then return end
  for _, loop in ipairs(nest.inner) do arrange.collapse_short(s, loop) end
end

--- Gives each loop inside this one a nest of its own, as far as that is allowed.
---@param s whet.Schedule
---@param loop whet.Nest
---@return string[] the loops that stand in its place, in order
function arrange.distribute(s, loop)
  local names = {loop.name}
  for _, inner in ipairs(loop.is_perfect and {} or loop.inner) do
    local is_cut, part = s:try(s.fission, s, names[#names], inner.name)
    if is_cut then table.insert(names, #names, part.name) end
    is_cut, part = s:try(s.fission, s, names[#names], inner.name, {after = true})
    if is_cut then table.insert(names, part.name) end
  end
  return names
end

--- The accesses that go one by one under the best choice of loops to run side by side, and whether
--- that choice is this loop.
---@param s whet.Schedule
---@param loop whet.Nest
---@return number, boolean
local function least_scatter(s, loop)
  local within = loop.height == 1 and loop.work or 0
  for _, inner in ipairs(loop.inner) do
    within = within + (loop.extent or 1) * least_scatter(s, inner)
  end
  local own = nests.scatter(loop, loop.name)
  if own < 0.75 * within and nests.is_rectangular(loop) and s:dependence(loop.name) ~= "serial" then
    return own, true
  end
  return within, false
end

--- Whether the arrays are laid out along this loop rather than along those inside it.
---@param s whet.Schedule
---@param loop whet.Nest
---@return boolean
function arrange.is_contiguous(s, loop)
  return loop.height > 1 and select(2, least_scatter(s, loop))
end

--- Moves a loop inside all those that it holds.
---@param s whet.Schedule
---@param name string
function arrange.sink(s, name)
  for _, part in ipairs(arrange.distribute(s, nests.find(s, name))) do
    local loop = nests.find(s, part)
    if loop.height > 1 then
      if not loop.is_perfect then s:reject("its statements cannot be parted") end
      s:reorder(loop.inner[1].name, part)
      arrange.sink(s, part)
    end
  end
end

--- Moves inwards each loop along which the arrays lie, if those inside it would walk down columns.
---@param planner whet.Planner
---@param nest whet.Nest
---@param widths? whet.Offer of the strips that such a loop is cut into first; 0 for none
function arrange.interchange(planner, nest, widths)
  local s = planner.s
  if nest.kind == "loop" and products.at(s, nest) then return end
  local walks_down = nest.kind == "loop" and nests.search(nest, function(inner)
    return inner ~= nest and inner.kind == "loop" and not inner.is_small
      and nests.access(inner, function(access)
        return access.steps[nest.name] and nests.is_strided(access, inner.name)
      end)
  end)
  if walks_down and arrange.is_contiguous(s, nest) then
    local columns = widths and planner:choose("columns", widths) or 0
    planner:attempt(("loop %s stays outermost"):format(nest.name), function()
      local is_tiled = columns > 0 and columns < (nest.extent or 0)
      arrange.sink(s, is_tiled and select(2, s:split(nest.name, columns)).name or nest.name)
    end)
    return
  end
  for _, loop in ipairs(nest.inner) do arrange.interchange(planner, loop, widths) end
end

--- Whether the two walk through one array alike, so that joined they would meet it once.
---@param first whet.Nest
---@param second whet.Nest
---@return boolean
local function share_a_walk(first, second)
  return nests.access(first, function(one)
    return one.steps[first.name] and nests.access(second, function(other)
      return other.storage == one.storage and other.steps[second.name] == one.steps[first.name]
    end)
  end) ~= nil
end

---@param s whet.Schedule
---@param first whet.Nest
---@param second whet.Nest
---@return boolean
local function fuse_in_step(s, first, second)
  local was_serial = s:dependence(first.name) == "serial" and s:dependence(second.name) == "serial"
  return s:try(function()
    s:fuse(first.name, second.name)
    if not was_serial and s:dependence(first.name) == "serial" then s:reject("now serial") end
  end)
end

local LONGEST_LAG = 4
local BLOCK = 2048 -- iterations of a lone loop that count as a row

--- The second runs some rows behind the first, which leaves the loops inside them as they are.
---@param s whet.Schedule
---@param first whet.Nest
---@param second whet.Nest
---@return boolean
local function fuse_with_lag(s, first, second)
  local function rows(loop) return loop.height == 1 and (s:split(loop.name, BLOCK)) or loop.name end
  if first.height == 1 and first.extent < 4 * BLOCK then return false end
  for lag = 0, LONGEST_LAG do
    if s:try(function()
      local ahead, behind = rows(first), rows(second)
      if lag > 0 then s:shift(behind, lag) end
      s:fuse(ahead, behind)
    end) then return true end
  end
  return false
end

--- Makes a temporary band by band, inside the loop that reads it.
---@param s whet.Schedule
---@param first whet.Nest
---@param second whet.Nest
---@return boolean
local function produce_in_bands(s, first, second)
  local made = nests.arrays(first, function(access)
    return access.is_store and access.steps[first.name]
  end)
  return #made == 1 and made[1].is_temporary and not second.is_fixed and s:try(function()
    s:compute_at(made[1].array, (s:split(second.name, second.height == 1 and BLOCK or 32)))
  end)
end

---@param s whet.Schedule
---@param nest whet.Nest
---@return boolean
local function holds_product(s, nest)
  return nests.search(nest, function(node) return node.kind == "loop" and products.at(s, node) end)
    ~= nil
end

--- Joins one pair of neighbours in the nest, outer ones first.
---@param planner whet.Planner
---@param nest whet.Nest
---@param offer whet.Offer
---@param settled table<string, boolean> the pairs that stay apart, and the loops not to enter
---@return boolean
local function fuse_one(planner, nest, offer, settled)
  local s = planner.s
  for i = 2, #nest.inner do
    local first, second = nest.inner[i - 1], nest.inner[i]
    local pair = first.name .. " " .. second.name
    if not settled[pair] and first.extent and second.extent and first.name ~= second.name
      and share_a_walk(first, second) and not holds_product(s, first)
      and not holds_product(s, second) then
      local mode = planner:choose("fuse", offer)
      if mode == "none" then return false end
      if fuse_in_step(s, first, second) then return true end
      if mode == "aligned" and planner.target.is_cpu and produce_in_bands(s, first, second) then
        settled[second.name .. ".outer"] = true
        return true
      end
      if mode == "lagged" and not settled[nest.name or ""] and fuse_with_lag(s, first, second) then
        settled[first.name], settled[first.name .. ".outer"] = true, true
        return true
      end
    end
    settled[pair] = true
  end
  for _, loop in ipairs(nest.inner) do
    if not settled[loop.name] and fuse_one(planner, loop, offer, settled) then return true end
  end
  return false
end

--- Joins the loops that meet the same data, and shrinks the temporaries between them.
---@param planner whet.Planner
---@param offer whet.Offer of "none", "aligned" and "lagged"
function arrange.fuse(planner, offer)
  local s, settled = planner.s, {}
  repeat until not fuse_one(planner, nests.read(s), offer, settled)
  nests.search(nests.read(s), function(node)
    if node.kind == "array" then
      for _ = 1, node.rank do s:try(s.shrink, s, node.array) end
    end
  end)
end

--- Several steps of a time loop follow one another down the rows, while those are in the cache.
---@param planner whet.Planner
---@param nest whet.Nest
function arrange.overlap_steps(planner, nest)
  local s, sweep = planner.s, nest.inner[1]
  local is_time_loop = nest.kind == "loop" and nest.is_perfect and sweep.height > 1
    and nests.is_rectangular(nest) and s:dependence(nest.name) == "serial"
    and nests.access(nest, function(access)
      return access.is_store and access.steps[sweep.name] and not access.steps[nest.name]
        and nests.bytes(access) > planner.target.l2_bytes and not nests.access(nest, function(other)
          return other.storage == access.storage and other.steps[nest.name]
        end)
    end)
  if not is_time_loop then
    for _, loop in ipairs(nest.inner) do arrange.overlap_steps(planner, loop) end
    return
  end
  local steps = planner:choose("overlap", {1, 4, 7, 10, 20, first = 10, second = 1})
  for lag = 1, steps > 1 and LONGEST_LAG or 0 do
    if s:try(function()
      local _, step = s:split(nest.name, steps)
      s:shift(sweep.name, lag, step)
      s:reorder(sweep.name, step)
    end) then return end
  end
end

local PANEL_ROWS = 8 -- as many as the first cache holds, however far apart they are

--- An elimination updates a corner that shrinks with each step. Several steps wait until their own
--- rows and columns are done, and are then a matrix product on the rest.
---@param planner whet.Planner
---@param nest whet.Nest
function arrange.block_steps(planner, nest)
  local s, rows = planner.s, nest.inner[#nest.inner]
  local columns = rows and rows.height == 2 and rows.is_perfect and rows.inner[1]
  if nest.kind ~= "loop" or not columns or not rows.follows[nest.name]
    or not columns.follows[nest.name] or s:dependence(nest.name) ~= "serial" then
    for _, loop in ipairs(nest.inner) do arrange.block_steps(planner, loop) end
    return
  end
  local steps = planner:choose("block", {1, 32, 64, 128, first = 64, second = 128, reshapes = true})
  if steps == 1 then return end
  planner:attempt(("the steps of loop %s go one by one"):format(nest.name), function()
    local _, step = s:split(nest.name, steps)
    s:peel(rows.name, {align = steps})
    s:fission(step, rows.name)
    s:peel(columns.name, {align = steps})
    local panel_step, panel_row = s:fission(step, columns.name)
    s:reorder(s:split(panel_row, PANEL_ROWS), panel_step)
  end)
end

return arrange
