-- Schedules for the kinetic operators, whose three sweeps are the scopes axis1, axis2 and axis3.
local f64 = require("whet").f64
local REACH = require("bigdft.filters").second_derivative.last

local schedules = {}

local SUMS = {reduce = "private"} -- of the energies, where there are any

-- Lanes run along axis 1. Neighbouring rows along the sweep's own axis share most of their loads.
---@return whet.Loop innermost of the loops that stay loops
---@return whet.Loop lane
local function tile_rows(s, axis, knob, target)
  local column, lane = s:split("i1", target.lanes(f64))
  local strip, row = s:split("i" .. axis, knob.rows)
  local outer, inner = strip, column
  if knob.downwards then outer, inner = column, strip end
  s:reorder(axis == 2 and "i3" or "i2", outer, inner, row, lane)
  s:unroll(row)
  return inner, lane
end

-- Axes 1 and 2 are done plane by plane, and axis 3 slice by slice, each from a copy of x that holds
-- its halo. `spread` gives the planes and the slices to threads, or to a processor's work-groups.
local function for_processor(s, knob, target, spread)
  local one, two, three = s:scope "axis1", s:scope "axis2", s:scope "axis3"
  local run, lane1 = one:split("i1", knob.vectors * target.lanes(f64))
  local _, lane2 = tile_rows(two, 2, knob, target)
  local tile, lane3 = tile_rows(three, 3, knob, target)
  for _, array in ipairs(knob.ahead and {"x", "y"} or {}) do
    one:prefetch(array, "i2", 3, run)
    three:prefetch(array, "i2", 1, tile)
  end
  local apart = {pad = target.lanes(f64)} -- or a column may fall into a few sets of the cache
  one:stage("x", "i2")
  two:stage("x", "i3", apart)
  three:stage("x", "i2", apart)
  local plane = s:fuse(one:loop "i3", two:loop "i3")
  for _, lane in ipairs {lane1, lane2, lane3} do s:vectorize(lane, SUMS) end
  spread(plane)
  spread(three:loop "i2")
end

local function processor_knobs(target)
  return {
    rows = target.registers >= 32 and {8, 6, 4} or {4, 3, 2}, vectors = {4, 2},
    downwards = {true, false}, ahead = {true, false},
  }
end

local function processor_guesses(target, sizes)
  local is_cached = 2 * sizes.n1 * sizes.n2 * sizes.n3 * f64.bytes <= target.l2_bytes
  local rows = target.registers // 4
  return {
    {rows = rows, vectors = 4, downwards = not is_cached, ahead = not is_cached},
    {rows = rows, vectors = 4, downwards = is_cached, ahead = not is_cached},
  }
end

schedules.cpu = {
  knobs = processor_knobs,
  start = processor_guesses,
  apply = function(s, knob, target)
    for_processor(s, knob, target, function(loop) s:parallel(loop, SUMS) end)
  end,
}

---@param brick string such as "32x16x8"
---@return integer[] edges along axes 1, 2 and 3
local function edges_of(brick)
  local edges = {}
  for edge in brick:gmatch "%d+" do edges[#edges + 1] = math.tointeger(edge) end
  return edges
end

-- One launch, in which a group takes a brick of the grid through the sweeps of `axes`. In each, an
-- item has a run of points along that axis, and holds their stretch of x in registers.
local function launch(s, axes, edges, knob, target)
  local bricks, sweeps = {{}, {}, {}}, {}
  for index, axis in ipairs(axes) do
    local sweep, across, along = s:scope("axis" .. axis), {}, nil
    for other = 3, 1, -1 do
      local brick, point = sweep:split("i" .. other, edges[other])
      bricks[other][index] = brick
      if other == axis then along = point else across[#across + 1] = point end
    end
    local run, point = s:split(along, math.min(knob.run, edges[axis]))
    s:reorder(bricks[3][index], bricks[2][index], bricks[1][index], run, across[1], across[2], point)
    sweeps[axis] = {run = run, across = across, point = point}
  end
  for axis = 3, 1, -1 do bricks[axis] = #axes > 1 and s:fuse(bricks[axis]) or bricks[axis][1] end

  -- Groups that run together form a low stack, so that the second cache holds their halos.
  local stack, layer = s:split(bricks[3], edges[3] > 1 and knob.stack // edges[3] or 1)
  s:reorder(stack, bricks[2], layer, bricks[1])
  if #axes > 1 then s:stage("y", bricks[1], {memory = "local", pad = 1}) end

  for axis, sweep in pairs(sweeps) do
    local source = "x"
    -- Items that follow axis 1 are a line apart, so they load together only through local memory.
    local bytes = edges[3] * edges[2] * 2 * (edges[1] + 1 + REACH) * f64.bytes
    if axis == 1 and bytes <= target.local_memory then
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
  s:bind(s:collapse(stack, bricks[2]), "group.z", SUMS)
  s:bind(layer, "group.y", SUMS)
  s:bind(bricks[1], "group.x", SUMS)
end

-- A thick brick has all three sweeps, so y is stored once. A flat one reads less halo, and leaves
-- axis 3 to a second launch.
local function for_graphics(s, knob, target)
  local edges = edges_of(knob.brick)
  if edges[3] > 1 then return launch(s, {1, 2, 3}, edges, knob, target) end
  launch(s, {1, 2}, edges, knob, target)
  launch(s, {3}, {32, knob.items // 32, knob.run}, knob, target)
end

local function graphics_knobs(target)
  local function volume(brick)
    local edges = edges_of(brick)
    return edges[1] * edges[2] * edges[3], edges
  end
  return {
    brick = {
      "16x16x16", "32x16x8", "32x8x16", "16x16x8", "32x8x8", "32x32x1", "32x64x1", "64x32x1",
    },
    run = {16, 8}, items = {256, 128}, stack = {96, 48},
  }, {
    function(brick, run, items) return run * items <= volume(brick) end,
    function(brick, stack) return stack == 48 or edges_of(brick)[3] > 1 end,
    function(brick)
      local points, edges = volume(brick)
      return (points + points // edges[1]) * f64.bytes <= target.local_memory
    end,
    function(items) return items <= target.group_size end,
  }
end

schedules.gpu = {
  knobs = function(target) return (target.is_cpu and processor_knobs or graphics_knobs)(target) end,
  start = function(target, sizes)
    if target.is_cpu then return processor_guesses(target, sizes) end
    return {
      {brick = "16x16x16", run = 16, items = 256, stack = 96},
      {brick = "32x32x1", run = 8, items = 128, stack = 48},
      {brick = "16x16x16", run = 8, items = 256, stack = 48},
      {brick = "32x8x8", run = 8, items = 256, stack = 48},
    }
  end,
  apply = function(s, knob, target)
    if not target.is_cpu then return for_graphics(s, knob, target) end
    for_processor(s, knob, target, function(loop) s:bind(loop, "group.x", SUMS) end)
  end,
}

return schedules
