-- Schedules for a matrix product: result[rows][columns] is set, then summed over terms.

---@class whet.Product
---@field rows string the loop over the rows of the result
---@field columns string the loop over its columns, along which it and `right` are contiguous
---@field terms string the loop that sums
---@field left whet.Array|whet.Operand[]
---@field right whet.Array|whet.Operand[]
---@field result whet.Data
---@field is_private? boolean the result is a variable that is declared inside the first two loops
---@field extents fun(sizes: table<string, integer>): integer, integer, integer of the three loops

--- One of several arrays on a side, or one that is laid out otherwise.
---@class whet.Operand
---@field array whet.Data
---@field order? integer[] of its dimensions, with that of the rows or the columns last
---@field is_turned? boolean that is not the dimension along which the array lies

local product = {}

---@param side whet.Array|whet.Operand[]
---@param order? integer[]
---@return whet.Operand[]
local function operands(side, order)
  return type(side) == "table" and side or {{array = side, order = order, is_turned = order ~= nil}}
end

---@param dividend integer
---@param divisor integer
---@return integer
local function ceiling(dividend, divisor)
  return (dividend + divisor - 1) // divisor
end

--- A tile of about `wish` and a multiple of `unit`, such that the tiles are nearly equal and come
--- in multiples of `count`.
---@param extent integer
---@param wish integer
---@param unit integer
---@param count integer
---@return integer
local function even_tile(extent, wish, unit, count)
  local tiles = ceiling(ceiling(extent, wish), count) * count
  return ceiling(ceiling(extent, tiles), unit) * unit
end

--- The values up to the first that reaches `limit`: later ones would give the same code.
---@param values integer[]
---@param limit integer
---@return integer[]
local function up_to(values, limit)
  local kept = {}
  for _, value in ipairs(values) do
    kept[#kept + 1] = value
    if value >= limit then break end
  end
  return kept
end

--- A tile of the result stays in registers while a strip of `left`, in the first cache, meets the
--- panels of a packed block of `right`, in the second.
---@param s whet.Schedule
---@param p whet.Product
---@param knob table<string, integer|boolean>
---@param shape {m: integer, n: integer, k: integer, width: integer, threads: integer}
---@return whet.Loop tasks for the threads
function product.pack(s, p, knob, shape)
  local bands = knob.pack_left and shape.threads or knob.bands
  local depth = even_tile(shape.k, knob.depth, 1, 1)
  local blocks = ceiling(shape.threads, bands)
  local deep = shape.k > depth

  local band, in_band = s:split(p.rows, even_tile(shape.m, shape.m, knob.rows, bands))
  local strip, row = s:split(in_band, knob.rows)
  local block, in_block = s:split(p.columns, even_tile(shape.n, knob.columns, shape.width, blocks))
  local panel, lane = s:split(in_block, shape.width)
  local slab, term = nil, p.terms
  if deep then slab, term = s:split(p.terms, depth) end

  if knob.pack_left and deep then
    s:reorder(band, slab, block, strip, panel, term, row, lane)
  elseif deep then
    s:reorder(band, block, slab, strip, panel, term, row, lane)
  else
    s:reorder(band, block, strip, panel, term, row, lane)
  end
  local tasks = knob.pack_left and band or s:collapse(band, block)
  for _, left in ipairs(knob.pack_left and operands(p.left) or {}) do
    s:stage(left.array, slab or band, {layout = {strip, term, row}, along = row})
  end
  for _, right in ipairs(knob.pack_right and operands(p.right) or {}) do
    s:stage(right.array, knob.pack_left and block or slab or tasks,
      {layout = {panel, term, lane}, along = lane})
  end
  if deep or not p.is_private then s:stage(p.result, panel) end
  if deep and not p.is_private then s:prefetch(p.result, panel, 0) end
  s:unroll(term, knob.unroll)
  s:unroll(row)
  s:vectorize(lane)
  return tasks
end

--- The `cpu` schedule of a product.
---@param p whet.Product
---@return table definition for `k:schedule`
function product.cpu(p)
  local element = p.result.type
  return {
    knobs = function(target, sizes)
      local m, n, k = p.extents(sizes)
      local bands = {}
      for count = 1, target.threads do
        if target.threads % count == 0 then bands[#bands + 1] = count end
      end
      return {
        rows = up_to({2, 3, 4, 5, 6, 8, 12, 14}, m),
        vectors = up_to({1, 2, 3, 4}, ceiling(n, target.lanes(element))),
        depth = up_to({128, 192, 256, 384, 512, 1024}, k),
        columns = up_to({48, 96, 128, 192, 256, 384, 512, 1024}, n),
        bands = bands,
        pack_left = {false, true},
        pack_right = {true, false},
        unroll = {1, 2, 4},
      }
    end,
    where = {
      -- The tile, a row of `right` and an element of `left` must fit the registers.
      function(rows, vectors, target) return (rows + 1) * vectors + 1 <= target.registers end,
      function(pack_left, bands) return not pack_left or bands == 1 end,
    },
    start = function(target)
      local rows, vectors = 6, target.registers >= 32 and 4 or 2
      local depth = 256
      local columns = target.l2_bytes >= 4 * depth * 256 * element.bytes // 2 and 256 or 128
      local guesses = {}
      for _, pack_left in ipairs {false, true} do
        for _, unroll in ipairs {4, 1} do
          guesses[#guesses + 1] = {
            rows = rows, vectors = vectors, depth = depth, columns = columns, bands = 1,
            pack_left = pack_left, pack_right = true, unroll = unroll,
          }
        end
      end
      return guesses
    end,
    apply = function(s, knob, target, sizes)
      local m, n, k = p.extents(sizes)
      local width = knob.vectors * target.lanes(element)
      if k > knob.depth then
        local clear_row, clear_column = s:fission(p.rows, p.terms)
        s:vectorize(clear_column)
        if target.threads > 1 then s:parallel(clear_row) end
      end
      local shape = {m = m, n = n, k = k, width = width, threads = target.threads}
      local tasks = product.pack(s, p, knob, shape)
      if target.threads > 1 then s:parallel(tasks) end
    end,
  }
end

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
function product.tile_for_warps(s, p, knob, target)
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
  s:bind(i.group, "group.y")
  s:bind(j.group, "group.x")
  s:bind(warp, "item.z")
  s:bind(i.item, "item.y")
  s:bind(j.item, "item.x")
  for _, side in ipairs {{operands(p.left, {2, 1}), i.item}, {operands(p.right), j.item}} do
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

--- The `gpu` schedule of a product.
---@param p whet.Product
---@return table definition for `k:schedule`
function product.gpu(p)
  local bytes = p.result.type.bytes
  return {
    knobs = function(target)
      if target.is_cpu then
        return {
          rows = {4, 6, 8}, vectors = {2, 3, 4}, strips = {16, 32, 64}, panels = {4, 8, 16},
          depth = {128, 256}, unroll = {1, 4},
        }, {function(rows, vectors) return (rows + 1) * vectors + 1 <= target.registers end}
      end
      return {
        rows = {4, 8, 16}, columns = {4, 8, 16}, across = {4, 8, 16},
        warps_down = {1, 2, 4, 8}, warps_across = {1, 2, 4},
        depth = {8, 16, 32}, buffers = {2, 1}, unroll = {8, 16, 32},
      }, {
        function(rows, columns) return rows * columns * bytes <= 512 end,
        function(across) return across <= target.warp_size end,
        function(warps_down, warps_across)
          local warps = warps_down * warps_across
          return warps >= 2 and warps <= 8 and warps * target.warp_size <= target.group_size
        end,
        function(depth, unroll) return unroll <= depth end,
        function(rows, columns, across, warps_down, warps_across, depth, buffers)
          local height = rows * warps_down * target.warp_size // across
          local width = columns * warps_across * across
          return ((height + width) * bytes + 16) * depth * buffers <= target.local_memory
        end,
      }
    end,
    start = function(target)
      if target.is_cpu then
        return {rows = 6, vectors = 2, strips = 32, panels = 8, depth = 256, unroll = 4}
      end
      local guesses = {}
      for _, shape in ipairs {{8, 8, 4, 2}, {16, 8, 2, 2}, {8, 16, 4, 1}, {16, 8, 2, 4}} do
        for _, depth in ipairs {16, 8} do
          guesses[#guesses + 1] = {
            rows = shape[1], columns = shape[2], warps_down = shape[3], warps_across = shape[4],
            across = 8, depth = depth, buffers = 2, unroll = depth,
          }
        end
      end
      return guesses
    end,
    apply = function(s, knob, target)
      local tile = target.is_cpu and tiled_for_cores or product.tile_for_warps
      tile(s, p, knob, target)
    end,
  }
end

return product
