-- Schedules for a matrix product: result[rows][columns] is set, then summed over terms.

---@class whet.Product
---@field rows string the loop over the rows of the result
---@field columns string the loop over its columns, along which it and `right` are contiguous
---@field terms string the loop that sums
---@field left whet.Array|whet.Operand[]
---@field right whet.Array|whet.Operand[]
---@field result whet.Data
---@field is_private? boolean the result is a variable that is declared inside the first two loops
---@field is_tall? boolean its rows need the axis of a grid that holds the most groups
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
function product.operands(side, order)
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
  for _, left in ipairs(knob.pack_left and product.operands(p.left) or {}) do
    s:stage(left.array, slab or band, {layout = {strip, term, row}, along = row, still = lane})
  end
  for _, right in ipairs(knob.pack_right and product.operands(p.right) or {}) do
    s:stage(right.array, knob.pack_left and block or slab or tasks,
      {layout = {panel, term, lane}, along = lane, still = row})
  end
  if deep or not p.is_private then s:stage(p.result, panel, {still = term}) end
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

return product
