-- Schedules for a matrix product on an OpenCL or CUDA device.
local product = require "whet.recipes.product"

local device = {}

--- Splits a loop into tiles for groups, warps, an item's repeats, the items of a warp, and an
--- item's run of neighbours, so that the items of a warp load adjacent runs.
---@param s whet.Schedule
---@param loop string
---@param warps integer
---@param items integer
---@param each integer iterations of one item
---@param run integer
---@return table<string, whet.Loop>
local function split_for_warps(s, loop, warps, items, each, run)
  local parts = {}
  local rest
  parts.group, rest = s:split(loop, warps * items * each)
  parts.warp, rest = s:split(rest, items * each)
  parts.again, rest = s:split(rest, items * run)
  parts.item, parts.run = s:split(rest, run)
  return parts
end

---@param s whet.Schedule
---@param p whet.Product
---@param knob table<string, integer>
---@param target whet.Target
function device.tile_for_warps(s, p, knob, target)
  local run = math.min(16 // s:array(p.result).type.bytes, knob.rows, knob.columns)
  local down = target.warp_size // knob.across
  local i = split_for_warps(s, p.rows, knob.warps_down, down, knob.rows, run)
  local j = split_for_warps(s, p.columns, knob.warps_across, knob.across, knob.columns, run)
  local slab, term = s:split(p.terms, knob.depth)
  s:reorder(i.group, j.group, i.warp, j.warp, i.item, j.item, slab, term, i.again, i.run, j.again,
    j.run)
  local warp = s:collapse(i.warp, j.warp)
  if not p.is_private then
    s:stage(p.result, j.item, {layout = {i.again, i.run, j.again, j.run}})
  end
  s:bind(i.group, p.is_tall and "group.x" or "group.y")
  s:bind(j.group, p.is_tall and "group.y" or "group.x")
  s:bind(warp, "item.z")
  s:bind(i.item, "item.y")
  s:bind(j.item, "item.x")
  local left, right = product.operands(p.left, {2, 1}), product.operands(p.right)
  for _, side in ipairs {{left, i.item}, {right, j.item}} do
    for _, operand in ipairs(side[1]) do
      s:stage(operand.array, slab, {
        memory = "local", order = operand.order, pad = operand.is_turned and run or 0,
        buffers = knob.buffers, along = side[2],
      })
    end
  end
  s:unroll(term, knob.unroll)
  for _, loop in ipairs {i.again, i.run, j.again, j.run} do s:unroll(loop) end
end

--- On a processor a group is a thread, so it is one item that works as the `cpu` schedule does.
---@param s whet.Schedule
---@param p whet.Product
---@param knob table<string, integer>
---@param target whet.Target
local function tiled_for_cores(s, p, knob, target)
  local width = knob.vectors * math.min(target.lanes(p.result.type), 16)
  local band, in_band = s:split(p.rows, knob.rows * knob.strips)
  local strip, row = s:split(in_band, knob.rows)
  local block, in_block = s:split(p.columns, width * knob.panels)
  local panel, lane = s:split(in_block, width)
  local slab, term = s:split(p.terms, knob.depth)
  s:reorder(band, block, slab, strip, panel, term, row, lane)
  s:bind(band, "group.y")
  s:bind(block, "group.x")
  s:stage(p.right, slab, {memory = "local", layout = {panel, term, lane}})
  s:stage(p.result, panel)
  s:unroll(term, knob.unroll)
  s:unroll(row)
  s:vectorize(lane)
end

--- Each of `parts` groups adds its share of the terms into a result that a first launch clears.
---@param s whet.Schedule
---@param p whet.Product
---@param knob table<string, integer>
---@param target whet.Target
---@param terms integer
local function tile_in_parts(s, p, knob, target, terms)
  local group, item = s:split(s:collapse(s:fission(p.rows, p.terms)), 256)
  s:bind(group, "group.x")
  s:bind(item, "item.x")
  local slabs = (terms + knob.parts * knob.depth - 1) // (knob.parts * knob.depth)
  local part, own = s:split(p.terms, math.max(slabs, 1) * knob.depth)
  s:reorder(part, p.rows, p.columns, own)
  device.tile_for_warps(s, setmetatable({terms = own}, {__index = p}), knob, target)
  s:bind(part, "group.z", {reduce = "atomic"})
end

--- The rows and columns of the result that a group computes.
---@param knob table<string, integer>
---@param target whet.Target
---@return integer, integer
local function group_tile(knob, target)
  return knob.rows * knob.warps_down * target.warp_size // knob.across,
    knob.columns * knob.warps_across * knob.across
end

--- Whether the large tiles would hang over the result's edge, or leave compute units idle.
---@param m integer
---@param n integer
---@param target whet.Target
---@return boolean
local function needs_small_tiles(m, n, target)
  return math.min(m, n) < 128 or m * n < 128 * 128 * target.threads
end

---@param p whet.Product
---@param target whet.Target
---@param sizes whet.Sizes
---@return table<string, integer[]> knobs
---@return function[] constraints
local function graphics_knobs(p, target, sizes)
  local bytes, m, n, k = p.result.type.bytes, p.extents(sizes)
  local is_small = needs_small_tiles(m, n, target)
  local each = is_small and {1, 2, 4, 8} or {4, 8, 16}
  local parts = {1}
  for _, count in ipairs(is_small and {2, 4, 8, 16, 32, 64, 128, 256} or {}) do
    if k >= 128 * count then parts[#parts + 1] = count end
  end
  return {
    rows = each, columns = each, across = {4, 8, 16},
    warps_down = {1, 2, 4, 8}, warps_across = {1, 2, 4},
    depth = is_small and {16, 32, 64} or {8, 16, 32}, buffers = {2, 1}, unroll = {8, 16, 32},
    parts = parts,
  }, {
    function(rows, columns) return rows * columns * bytes <= 512 end,
    function(across) return across <= target.warp_size end,
    function(warps_down, warps_across)
      local warps = warps_down * warps_across
      return warps >= 2 and warps <= 8 and warps * target.warp_size <= target.group_size
    end,
    function(depth, unroll) return unroll <= depth end,
    function(rows, columns, across, warps_down, warps_across, depth, buffers)
      local height, width = group_tile({
        rows = rows, columns = columns, across = across, warps_down = warps_down,
        warps_across = warps_across,
      }, target)
      return ((height + width) * bytes + 16) * depth * buffers <= target.local_memory
        and height < math.max(2 * m, 64) and width < math.max(2 * n, 64)
    end,
  }
end

--- Rows and columns of an item, and warps down and across.
local LARGE_TILES = {{8, 8, 4, 2}, {16, 8, 2, 2}, {8, 16, 4, 1}, {16, 8, 2, 4}}
local SMALL_TILES = {{8, 4, 2, 2}, {4, 4, 2, 2}, {2, 2, 2, 2}, {1, 2, 4, 1}}
local TALL_TILES = {{8, 4, 4, 1}, {4, 4, 4, 1}, {2, 4, 4, 1}, {1, 4, 4, 1}}
local WIDE_TILES = {{4, 4, 1, 4}, {4, 4, 1, 2}, {2, 2, 2, 2}, {1, 2, 4, 1}}

---@param p whet.Product
---@param target whet.Target
---@param sizes whet.Sizes
---@return table[]
local function graphics_guesses(p, target, sizes)
  local m, n, k = p.extents(sizes)
  local is_small = needs_small_tiles(m, n, target)
  local shapes = not is_small and LARGE_TILES or n <= 32 and TALL_TILES or m <= 32 and WIDE_TILES
    or SMALL_TILES
  local guesses = {}
  for _, shape in ipairs(shapes) do
    for _, depth in ipairs {16, is_small and 32 or 8} do
      local guess = {
        rows = shape[1], columns = shape[2], warps_down = shape[3], warps_across = shape[4],
        across = shapes == TALL_TILES and 4 or 8, depth = depth, buffers = 2, unroll = depth,
        parts = 1,
      }
      local height, width = group_tile(guess, target)
      while is_small and guess.parts < 256 and k >= 512 * guess.parts
        and guess.parts * m * n < 2 * height * width * target.threads do
        guess.parts = 2 * guess.parts
      end
      guesses[#guesses + 1] = guess
    end
  end
  return guesses
end

--- The `gpu` schedule of a product.
---@param p whet.Product
---@return table definition for `k:schedule`
function device.gpu(p)
  return {
    knobs = function(target, sizes)
      if not target.is_cpu then return graphics_knobs(p, target, sizes) end
      return {
        rows = {4, 6, 8}, vectors = {2, 3, 4}, strips = {16, 32, 64}, panels = {4, 8, 16},
        depth = {128, 256}, unroll = {1, 4},
      }, {function(rows, vectors) return (rows + 1) * vectors + 1 <= target.registers end}
    end,
    start = function(target, sizes)
      if not target.is_cpu then return graphics_guesses(p, target, sizes) end
      return {rows = 6, vectors = 2, strips = 32, panels = 8, depth = 256, unroll = 4}
    end,
    apply = function(s, knob, target, sizes)
      if target.is_cpu then return tiled_for_cores(s, p, knob, target) end
      local m, n, k = p.extents(sizes)
      local shaped = setmetatable({is_tall = m > n and m > target.grid_extent[2]}, {__index = p})
      if knob.parts == 1 then return device.tile_for_warps(s, shaped, knob, target) end
      tile_in_parts(s, shaped, knob, target, k)
    end,
  }
end

return device
