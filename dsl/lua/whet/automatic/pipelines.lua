-- Automatic schedules for an FPGA: each innermost loop becomes a pipeline of several lanes, which
-- reads and writes only what is on the chip.
local fpga = require "whet.recipes.fpga"
local nests = require "whet.automatic.nests"
local products = require "whet.automatic.products"

local pipelines = {}

-- Across an array's rows, each lane takes as many memories as a word has elements.
pipelines.TURNED_LANES = 4

local STREAM = {true, false, first = true, second = false, reshapes = true}
local ADDER_CYCLES, JOINING_CYCLES = 10, 100 -- of one sum, and around a pipeline with partial sums
local ROWS_IN_FLIGHT = 64 -- which hide the latency of a recurrence, even through a divider

--- What the nests of a kernel share.
---@class whet.Plan
---@field planner whet.Planner
---@field s whet.Schedule
---@field kernel whet.Nest
---@field passes table<string, boolean> by storage: the array does not stay on the chip
---@field units integer
---@field unit? whet.Loop over them, if there are several
---@field shares table<string, boolean> the loops that only give each unit its share
---@field stripes integer
---@field offers {lanes: whet.Offer, kilobytes: whet.Offer}
---@field blocks number of RAM, for a unit
---@field products integer
---@field product_share number of a die's operators, for each
---@field regions whet.Loop[] loops whose ports could have processes of their own
local Plan = {}
Plan.__index = Plan

--- Takes the steps if the result can be lowered.
---@param steps function
---@return boolean, any
function Plan:try(steps, ...)
  return self.s:try(function(...)
    local result = steps(...)
    self.s:check()
    return result
  end, ...)
end

--- Takes those of the calls that can be lowered. Mostly all can, which one check shows.
---@param calls table[] each a primitive and its arguments, packed
function Plan:try_each(calls)
  if self:try(function()
    for _, call in ipairs(calls) do self.s:try(table.unpack(call, 1, call.n)) end
  end) then return end
  for _, call in ipairs(calls) do self:try(table.unpack(call, 1, call.n)) end
end

--- As `try`, for steps that return the loop in which they have staged the arrays.
---@param steps fun(): whet.Loop
---@return boolean
function Plan:try_region(steps)
  local done, loop = self:try(steps)
  if done then self.regions[#self.regions + 1] = loop end
  return done
end

--- As `try`, with a note in the schedule where it fails.
---@param what string
---@param steps function
---@return boolean
function Plan:attempt(what, steps)
  return self.planner:attempt(what, function()
    steps()
    self.s:check()
  end)
end

--- Operations in one iteration, taken to be one multiplier and adder for each value that is loaded.
---@param loop whet.Nest
---@return number
function pipelines.cost(loop)
  local loads = 0
  for _, use in ipairs(loop.uses) do
    if not use.access.is_store then loads = loads + use.times end
  end
  return math.max(loads / math.max(loop.extent or 16, 1), 1)
end

--- How many different elements of an array one iteration of the loop names.
---@param loop whet.Nest
---@param storage string
---@return integer
function pipelines.count_elements(loop, storage)
  local count, seen = 0, {}
  for _, use in ipairs(loop.uses) do
    if use.access.storage == storage and not seen[use.access.element] then
      count, seen[use.access.element] = count + 1, true
    end
  end
  return count
end

---@param planner whet.Planner
---@param kernel whet.Nest
---@param arrays whet.Held[]
---@return whet.Plan
function pipelines.plan(planner, kernel, arrays)
  local plan = {
    planner = planner, s = planner.s, kernel = kernel, passes = {}, regions = {}, offers = {},
    shares = {}, units = 1, stripes = 1,
  }
  for _, held in ipairs(arrays) do plan.passes[held.storage] = not held.home end
  return setmetatable(plan, Plan)
end

--- One access for each array in the nest that does not stay on the chip.
---@param nest whet.Nest
---@return whet.Access[]
function Plan:passing(nest)
  return nests.arrays(nest, function(access)
    return self.passes[access.storage] and not nests.access(nest, function(other)
      return other.storage == access.storage and other.is_indirect
    end)
  end)
end

--- Elements in a word of the ports.
---@param bytes integer
---@return integer
function Plan:word(bytes)
  return math.max(self.stripes * self.planner.target.port_bits // (8 * bytes), 1)
end

---@return integer
function Plan:lanes()
  return self.planner:choose("lanes", self.offers.lanes)
end

--- The most bytes in one buffer, its halo aside.
---@return integer
function Plan:tile_bytes()
  return 1024 * self.planner:choose("kilobytes", self.offers.kilobytes)
end

--- Whether an innermost loop's lanes would lie across the rows of an array.
---@param loop whet.Nest
---@return boolean
function Plan:is_turned(loop)
  return nests.scatter(loop, loop.name) > 0 or self.s:dependence(loop.name) == "serial"
end

--- Stages an array, unless its buffer would be far larger than a tile.
---@param access whet.Access
---@param loop whet.Loop
---@param options table
---@param slack number for halos
function Plan:stage(access, loop, options, slack)
  local name = self.s:stage(access.array, loop, options).name
  local buffer = nests.search(nests.read(self.s), function(node) return node.array == name end)
  if buffer and nests.bytes(buffer) > slack * self:tile_bytes() then
    self.s:reject(("what it uses of %s is too large for the chip"):format(access.array))
  end
end

---@param nest whet.Nest
---@param access whet.Access
---@return boolean is_read, boolean is_written
local function directions(nest, access)
  local function has(test)
    return nests.access(nest, function(other)
      return other.storage == access.storage and test(other)
    end) ~= nil
  end
  return has(function(other) return not other.is_store end),
    has(function(other) return other.is_store end)
end

--- Stages what passes through the nest. What goes only one way is copied beside the work. An array
--- that is used in places far apart gets a buffer for the accesses along each of `alongs`.
---@param nest whet.Nest
---@param loop whet.Loop
---@param slack number
---@param alongs? whet.Loop[]
function Plan:stage_all(nest, loop, slack, alongs)
  local buffers = self.planner:choose("buffers", {1, 2, first = 2, second = 1})
  for _, access in ipairs(self:passing(nest)) do
    local is_read, is_written = directions(nest, access)
    local is_done = buffers == 2 and not (is_read and is_written)
      and self:try(self.stage, self, access, loop, {buffers = 2}, slack)
      or alongs and self.s:try(self.stage, self, access, loop, {}, slack)
    for i = 1, is_done and 0 or alongs and #alongs or 1 do
      self:stage(access, loop, {along = alongs and alongs[i]}, slack)
    end
  end
end

--- The lanes that the loop can use: one, unless its iterations can run side by side.
---@param loop whet.Nest
---@return integer
function Plan:lanes_for(loop)
  if self.s:dependence(loop.name) == "serial" or nests.access(loop, function(access)
    return access.steps[loop.name] and (access.is_indirect
      or self.passes[access.storage] and access.steps[loop.name] == true)
  end) then return 1 end
  local lanes = self:lanes()
  if nests.scatter(loop, loop.name) > 0 then lanes = math.min(lanes, pipelines.TURNED_LANES) end
  while lanes > 1 and lanes >= 2 * (loop.extent or 1) do lanes = lanes // 2 end
  return lanes
end

--- Pipelines a loop, `lanes` iterations at a time.
---@param name whet.Loop
---@param lanes integer
---@return whet.Loop
function Plan:pipeline(name, lanes)
  local s = self.s
  local sums = s:dependence(name) == "reduction" and {reduce = "private"} or nil
  if lanes > 1 then
    local lane
    name, lane = s:split(name, lanes)
    if sums then s:vectorize(lane, sums) end
  end
  if not (sums and self:try(s.pipeline, s, name, 1, sums)) then s:pipeline(name) end
  return name
end

--- A loop on its own, in tiles if it is long.
---@param loop whet.Nest
function Plan:line(loop)
  if self:stream(loop, loop) then return end
  local s, lanes = self.s, self:lanes_for(loop)
  local bytes = nests.element(loop).bytes
  if #self:passing(loop) > 0 and loop.extent and self:try_region(function()
    local word = math.max(self:word(bytes), lanes)
    local length = math.min(self:tile_bytes() // bytes, loop.extent + word - 1) // word * word
    local tile, inside = s:split(loop.name, math.max(length, word))
    self:pipeline(inside, lanes)
    self:stage_all(loop, tile, 4)
    return tile
  end) then return end
  -- A pipeline that reaches an array itself would make that port narrow for all the other nests.
  local is_on_chip = #self:passing(loop) == 0
  if is_on_chip or s:dependence(loop.name) == "reduction" then
    self:attempt(("loop %s is left to the tool"):format(loop.name), function()
      self:pipeline(loop.name, is_on_chip and lanes or 1)
    end)
  else
    s:note(("loop %s is left to the tool: its arrays cannot be staged"):format(loop.name))
  end
end

--- A band of whole rows comes on the chip, and the loops inside take their turns on it.
---@param loop whet.Nest
---@return boolean
function Plan:band(loop)
  local s, longest = self.s, 1
  for _, inner in ipairs(loop.inner) do
    if not inner.extent then return false end
    longest = math.max(longest, inner.extent * nests.element(inner).bytes)
  end
  if #self:passing(loop) == 0 or not loop.extent or longest > 4 * self:tile_bytes() then
    return false
  end
  local rows = math.max(math.min(self:tile_bytes() // longest, loop.extent), 1)
  local lanes = {}
  for i, inner in ipairs(loop.inner) do lanes[i] = self:lanes_for(inner) end
  return self:try_region(function()
    local band, row = s:split(loop.name, rows)
    local words = {}
    for i, inner in ipairs(loop.inner) do words[i] = self:pipeline(inner.name, lanes[i]) end
    self:stage_all(loop, band, 12, {row, words[1]})
    return band
  end)
end

--- A short sum would spend its time on filling a pipeline and joining partial sums. Here many of
--- them advance together instead, a term at a time.
---@param loop whet.Nest
---@param inner whet.Nest the one loop inside it
---@return boolean
function Plan:interleave(loop, inner)
  local s = self.s
  if not loop.extent or not inner.extent or s:dependence(inner.name) ~= "reduction"
    or s:dependence(loop.name) ~= "none" then return false end
  local lanes = self:lanes_for(loop)
  local rows = math.min(ROWS_IN_FLIGHT * lanes, loop.extent)
  local cycles = inner.extent * math.max(1 / lanes, ADDER_CYCLES / rows)
  return cycles < inner.extent / self:lanes_for(inner) + JOINING_CYCLES
    and self:try_region(function()
      local band, row = s:split(loop.name, rows)
      s:reorder(inner.name, row)
      self:pipeline(row, lanes)
      self:stage_all(loop, band, 4)
      return band
    end)
end

--- Square tiles, for arrays that lie across the inner loop. Where that loop is a recurrence, the
--- pipeline takes a step in each of many rows in turn.
---@param loop whet.Nest
---@return boolean
function Plan:turn(loop)
  local s, inner = self.s, loop.inner[1]
  local is_serial = s:dependence(inner.name) == "serial"
  if #loop.inner > 1 or not loop.extent or not inner.extent
    or is_serial and s:dependence(loop.name) ~= "none"
    or not is_serial and not nests.access(inner, function(access)
      return self.passes[access.storage] and nests.is_strided(access, inner.name)
        and access.steps[loop.name] == 1
    end) then return false end
  local bytes = nests.element(inner).bytes
  local lanes, word = math.min(self:lanes(), pipelines.TURNED_LANES), self:word(bytes)
  local rows = is_serial and ROWS_IN_FLIGHT * lanes or math.max(2 * word, 32)
  local columns = math.max(self:tile_bytes() // (rows * bytes * word), 2) * word
  return self:try_region(function()
    local band, row = s:split(loop.name, math.min(rows, loop.extent))
    local tile, column = s:split(inner.name, math.min(columns, inner.extent))
    s:reorder(is_serial and {band, tile, column, row} or {band, tile, row, column})
    self:pipeline(is_serial and row or column, lanes)
    self:stage_all(inner, tile, math.max(4, 2 * rows * columns * bytes / self:tile_bytes()))
    return tile
  end)
end

--- Whether each word of the array can go straight between its port and the pipeline. It must start
--- where the pipeline's lanes do, so if other nests use the array too, all must start at 0.
---@param loop whet.Nest
---@param inner whet.Nest
---@param access whet.Access
---@return boolean
function Plan:flows(loop, inner, access)
  local function count(nest, test)
    local found = 0
    for _, use in ipairs(nest.uses) do
      local other = use.access
      if other.storage == access.storage and (not test or test(other)) then found = found + 1 end
    end
    return found
  end
  local is_read, is_written = directions(loop, access)
  for name in pairs(pipelines.count_elements(inner, access.storage) > 1 and access.steps or {}) do
    -- A window keeps rows, but not planes.
    if name ~= loop.name and name ~= inner.name and not self.shares[name] then return false end
  end
  return count(loop) == count(inner, function(other)
    return other.steps[inner.name] == 1 and other.steps[loop.name]
  end) and (count(loop) == count(self.kernel) and not (is_read and is_written)
    or not nests.search(self.kernel, function(node)
      local elements = node.kind == "loop" and node.height == 1
        and pipelines.count_elements(node, access.storage) or 0
      return elements > 1 or elements == 1 and node.first ~= 0
    end))
end

--- A word of each array passes in each cycle, through a window where neighbours are read.
---@param loop whet.Nest
---@param inner whet.Nest the one loop inside it, or itself
---@return boolean
function Plan:stream(loop, inner)
  local s, passing, lanes = self.s, self:passing(loop), self:lanes_for(inner)
  for _, access in ipairs(passing) do
    if lanes % self:word(access.type.bytes) ~= 0 or not self:flows(loop, inner, access) then
      return false
    end
  end
  if #passing == 0 or not self.planner:choose("stream", STREAM) then return false end
  return self:try_region(function()
    local word, windows = self:pipeline(inner.name, lanes), {}
    for _, access in ipairs(passing) do
      local is_window = not select(2, directions(loop, access))
        and pipelines.count_elements(inner, access.storage) > 1
      if is_window then windows[#windows + 1] = access else s:stage(access.array, word) end
    end
    for _, access in ipairs(windows) do
      s:stage(access.array, word, {slide = loop == inner or loop.name})
    end
    return loop == inner and word or loop.name
  end)
end

---@param found whet.FoundProduct
---@return boolean
function Plan:product(found)
  local s, planner, counts = self.s, self.planner, found.counts
  local loads = #found.left * #found.right > 1 and 2 or 1
  local room = fpga.multipliers(planner.target, found.element) * self.product_share / loads
  local columns, rows = {4, 8, 16, 32}, {1, 2, 3, 4, 5, 6, 8, 10, 12, 16}
  columns.first = fpga.largest(columns, math.min(room / 4, counts.n))
  room = math.min(room, 0.55 * self.blocks / self.products) -- each sum has a memory of its own
  rows.first = fpga.largest(rows, math.min(room / columns.first, counts.m))
  rows.second = fpga.largest(rows, rows.first // 2)
  local sides = {32, 64, 128, 256}
  local tile_bytes = 512 * math.max(self.blocks, 0) / self.products
  sides.first = fpga.largest(sides, math.sqrt(tile_bytes / found.element.bytes))
  sides.second = fpga.largest(sides, sides.first // 2)
  local side = planner:choose("side", sides)
  local knob = {
    rows = planner:choose("rows", rows), columns = planner:choose("columns", columns),
    height = side, width = side, depth = planner:choose("depth", {16, 64, first = 16, second = 64}),
  }
  local word, top = self:word(found.element.bytes), found.loops[1]
  local loops
  local done = self:attempt(("the product over %s is not tiled"):format(found.terms), function()
    products.square(s, found)
    loops = fpga.tile_product(s, found, knob, {
      m = counts.m, n = counts.n, k = counts.k, word = word,
      units = self.units > 1 and not self.unit and self.units or nil,
    })
    local rest = loops.rest and nests.find(s, loops.rest.name)
    if rest then self:pipeline(rest.name, math.min(self:lanes_for(rest), word)) end
    local is_operand = {}
    for along, operands in pairs {row = found.left, column = found.right} do
      for _, operand in ipairs(operands) do
        local options = {along = loops[along], buffers = 2}
        if not self:try(s.stage, s, operand.array, loops.block, options) then
          s:stage(operand.array, loops.block, {along = loops[along]})
        end
        is_operand[operand.array] = true
      end
    end
    for _, access in ipairs(nests.arrays(top, function(access)
      return self.passes[access.storage] and not is_operand[access.array]
        or access.array == found.result and not found.is_private
    end)) do s:stage(access.array, loops.tile) end
  end)
  if done then self.unit, self.regions[#self.regions + 1] = self.unit or loops.unit, loops.band end
  return done
end

---@param loop whet.Nest
function Plan:schedule_nest(loop)
  local found = products.at(self.s, loop)
  if found and self:product(found) then return end
  if loop.height == 1 then return self:line(loop) end
  local only = #loop.inner == 1 and loop.inner[1]
  if loop.height == 2 and (only and (self:interleave(loop, only) or self:stream(loop, only))
    or self:turn(loop) or self:band(loop)) then return end
  for _, inner in ipairs(loop.inner) do self:schedule_nest(inner) end
end

--- Gives each unit a share of the kernel's one loop. Along a row, shares are whole words.
---@param loop whet.Nest
---@return whet.Nest share
function Plan:divide(loop)
  local s, own, rest = self.s, nil, nil
  if loop.height == 1 then
    local word = math.max(self:word(1), self:lanes())
    rest, own = s:split(loop.name, (loop.extent - 1) // (self.units * word) * word + word)
  end
  self.unit, rest = s:split(rest or loop.name, {parts = self.units})
  self.shares[self.unit.name], self.shares[rest.name] = true, own ~= nil
  self.kernel = nests.read(s)
  return nests.find(s, (own or rest).name)
end

function Plan:schedule_kernel()
  local loops = self.kernel.inner
  local found = self.units > 1 and products.at(self.s, loops[1])
  if self.units > 1 and not (found and found.rows == loops[1].name) then
    loops = {self:divide(loops[1])}
  end
  for _, loop in ipairs(loops) do self:schedule_nest(loop) end
end

return pipelines
