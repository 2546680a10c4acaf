-- Schedules for the kinetic operators, whose three sweeps are the scopes axis1, axis2 and axis3.
local f64 = require("whet").f64
local design = require "bigdft.kinetic_design"
local REACH = require("bigdft.filters").second_derivative.last

local STACK = 90 -- planes, about
local SUMS = {reduce = "private"} -- of the energies, where there are any

-- Lanes run along axis 1. A column of x, one vector wide, is copied to the first cache with its
-- halo, and neighbouring rows of it share most of their loads.
local function sweep_columns(s, axis, knob, target)
  local column, lane = s:split("i1", target.lanes(f64))
  local strip, row = s:split("i" .. axis, knob.rows)
  s:reorder(axis == 2 and "i3" or "i2", column, strip, row, lane)
  s:unroll(row)
  return {copy = column, tile = strip, along = column, lane = lane, width = target.lanes(f64)}
end

-- Several lines are copied at once, since a load is slow if it straddles two recent stores.
local function sweep_lines(s, knob, target)
  local width = knob.vectors * target.lanes(f64)
  local run, lane = s:split("i1", width)
  return {copy = (s:split("i2", knob.lines)), tile = run, along = run, lane = lane, width = width}
end

-- Axes 1 and 2 are done plane by plane, and axis 3 slice by slice. Returns the planes and slices.
local function for_processor(s, knob, target, sizes)
  local one, two, three = s:scope "axis1", s:scope "axis2", s:scope "axis3"
  local sweeps = {
    sweep_lines(one, knob, target), sweep_columns(two, 2, knob, target),
    sweep_columns(three, 3, knob, target),
  }
  for _, array in ipairs(knob.ahead and {"x", "y"} or {}) do
    s:prefetch(array, sweeps[1].copy, 1, sweeps[1].tile)
    three:prefetch(array, "i2", 1, sweeps[3].tile)
  end
  for _, sweep in ipairs(sweeps) do
    s:stage("x", sweep.copy)
    local is_ragged = sizes.n1 > sweep.width and sizes.n1 % sweep.width > 0
    if is_ragged then s:peel(sweep.along, {last = 1}) end
  end
  local plane = s:fuse(one:loop "i3", two:loop "i3")
  for _, sweep in ipairs(sweeps) do s:vectorize(sweep.lane, SUMS) end
  return {plane, three:loop "i2"}
end

local function processor_knobs(target)
  return {
    rows = target.registers >= 32 and {8, 6, 4} or {4, 3, 2}, vectors = {4, 2}, lines = {2, 4, 8},
    ahead = {true, false},
  }
end

local function processor_guesses(target, sizes)
  local is_cached = 2 * sizes.n1 * sizes.n2 * sizes.n3 * f64.bytes <= target.l2_bytes
  return {rows = target.registers // 4, vectors = 4, lines = 4, ahead = not is_cached}
end

local cpu = {
  knobs = processor_knobs,
  start = processor_guesses,
  apply = function(s, knob, target, sizes)
    for _, loop in ipairs(for_processor(s, knob, target, sizes)) do s:parallel(loop, SUMS) end
  end,
}

---@param brick string such as "32x16x8"
---@return integer[] edges along axes 1, 2 and 3
local function edges_of(brick)
  local edges = {}
  for edge in brick:gmatch "%d+" do edges[#edges + 1] = math.tointeger(edge) end
  return edges
end

---@return integer bytes of local memory, less what summing the energies takes
local function room_for_tiles(target, items, has_energies)
  return target.local_memory - (has_energies and 3 * items * f64.bytes or 0)
end

-- One launch, in which a group takes a brick of the grid through the sweeps of `axes`. In each, an
-- item has a run of points along that axis, and holds their stretch of x in registers. Returns the
-- loop over bricks.
local function launch(s, axes, edges, knob, room, sizes)
  local bricks, sweeps = {{}, {}, {}}, {}
  for index, axis in ipairs(axes) do
    local sweep, across, along = s:scope("axis" .. axis), {}, nil
    for other = 3, 1, -1 do
      local brick, point = sweep:split("i" .. other, edges[other])
      bricks[other][index] = brick
      if other == axis then along = point else across[#across + 1] = point end
    end
    local run, point = s:split(along, math.min(knob.run, edges[axis]))
    local nest = {bricks[3][index], bricks[2][index], bricks[1][index], run, across[1], across[2]}
    nest[#nest + 1] = point
    s:reorder(nest)
    sweeps[axis] = {run = run, across = across, point = point}
  end
  for axis = 3, 1, -1 do bricks[axis] = #axes > 1 and s:fuse(bricks[axis]) or bricks[axis][1] end

  -- Groups that run together are neighbours along the axes swept, so the second cache holds their
  -- halos. With all three, that takes a low stack of bricks.
  local groups = {bricks[3], bricks[2], bricks[1]}
  if #axes == 1 then groups = {bricks[2], bricks[3], bricks[1]} end
  if #axes == 3 then
    local stack, layer = s:split(bricks[3], math.min(STACK, sizes.n3) // edges[3] + 1)
    groups = {stack, bricks[2], layer, bricks[1]}
  end
  s:reorder(groups)
  if #axes > 1 then s:stage("y", bricks[1], {memory = "local", pad = 1}) end

  for axis, sweep in pairs(sweeps) do
    local source = "x"
    -- Items that follow axis 1 are a line apart, so they load together only through local memory.
    local bytes = edges[3] * edges[2] * 2 * (edges[1] + 1 + REACH) * f64.bytes
    if axis == 1 and bytes <= room then
      local whole
      whole, sweep.run = s:split(sweep.run, {parts = 1})
      source = s:stage("x", whole, {memory = "local", pad = 1})
    end
    s:stage(source, sweep.across[2], {memory = "private"})
    local turn, item = s:split(s:collapse(sweep.run, table.unpack(sweep.across)), knob.items)
    s:reorder(item, turn)
    s:bind(item, "item.x", SUMS)
    s:unroll(sweep.point)
  end
  return s:collapse(groups)
end

-- A thick brick has all three sweeps, so y is stored once. A flat one reads less halo, and leaves
-- axis 3 to a second launch.
local function for_graphics(s, knob, target, sizes, has_energies)
  local room = room_for_tiles(target, knob.items, has_energies)
  local function add(axes, edges)
    local bricks = launch(s, axes, edges, knob, room, sizes)
    s:bind(bricks, "group.x", has_energies and {reduce = knob.sums} or nil)
  end
  local edges = edges_of(knob.brick)
  if edges[3] > 1 then return add({1, 2, 3}, edges) end
  add({1, 2}, edges)
  add({3}, {32, knob.items // 32, knob.run})
end

local function graphics_knobs(target, has_energies)
  local function volume(brick)
    local edges = edges_of(brick)
    return edges[1] * edges[2] * edges[3], edges
  end
  local sums = target.atomics_64 and {"atomic", "private"} or {"private"}
  return {
    brick = {
      "32x8x8", "16x16x8", "32x12x8", "32x8x12", "32x12x12", "16x12x20", "16x16x16", "32x16x8",
      "32x8x16", "32x32x1", "64x32x1",
    },
    run = {8, 16, 32}, items = {64, 96, 128, 256}, sums = has_energies and sums or nil,
  }, {
    function(brick, run, items) return run * items <= volume(brick) end,
    function(brick, items)
      local points, edges = volume(brick)
      local bytes = (points + points // edges[1]) * f64.bytes
      return bytes <= room_for_tiles(target, items, has_energies)
    end,
    function(items) return items <= target.group_size end,
  }
end

local GRAPHICS_GUESSES = {
  {brick = "32x8x8", run = 16, items = 128},
  {brick = "32x12x8", run = 32, items = 96},
  {brick = "32x12x12", run = 16, items = 96},
  {brick = "32x8x16", run = 16, items = 128},
  {brick = "16x16x16", run = 16, items = 128},
  {brick = "64x32x1", run = 16, items = 128},
}

local function gpu(has_energies) return {
  knobs = function(target)
    if target.is_cpu then return processor_knobs(target) end
    return graphics_knobs(target, has_energies)
  end,
  start = function(target, sizes)
    return target.is_cpu and processor_guesses(target, sizes) or GRAPHICS_GUESSES
  end,
  apply = function(s, knob, target, sizes)
    if not target.is_cpu then return for_graphics(s, knob, target, sizes, has_energies) end
    for _, loop in ipairs(for_processor(s, knob, target, sizes)) do
      s:bind(loop, "group.x", SUMS)
    end
  end,
} end

---@param has_energies boolean
---@return table<string, whet.Definition> by family
return function(has_energies)
  return {cpu = cpu, gpu = gpu(has_energies), fpga = design(has_energies)}
end
