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
---@field is_set_first? boolean a statement before the sum sets the element
---@field extents fun(sizes: table<string, integer>): integer, integer, integer of the three loops

--- One of several arrays on a side, or one that is laid out otherwise.
---@class whet.Operand
---@field array whet.Data
---@field order? integer[] of its dimensions, with that of the rows or the columns last
---@field is_turned? boolean that is not the dimension along which the array lies

local ceiling = require("whet.recipes.tiles").ceiling
local even_tile = require("whet.recipes.tiles").even

local product = {}

local TERMS_IN_A_RUN = 16

---@param side whet.Array|whet.Operand[]
---@param order? integer[]
---@return whet.Operand[]
function product.operands(side, order)
  return type(side) == "table" and side or {{array = side, order = order, is_turned = order ~= nil}}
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

--- A burst of hints would stall the loads of the operands, so they are spread over the sums.
---@param s whet.Schedule
---@param p whet.Product
---@param knob table<string, integer|boolean|string>
---@param loops table<string, whet.Loop>
---@return whet.Loop the terms of one run
local function prefetch_tiles(s, p, knob, loops)
  local run, term = s:split(loops.term, TERMS_IN_A_RUN)
  if not p.is_private then s:prefetch(p.result, loops.strip, 1, run) end
  for _, left in ipairs(knob.ahead == "left" and product.operands(p.left) or {}) do
    s:prefetch(left.array, loops.strip, 1, run)
  end
  for _, right in ipairs(knob.ahead == "right" and product.operands(p.right) or {}) do
    s:prefetch(right.array, loops.block, 1, run)
  end
  return term
end

--- A tile of the result stays in registers while a strip of `left`, in the first cache, meets the
--- panels of a packed block of `right`, in the second.
---@param s whet.Schedule
---@param p whet.Product
---@param knob table<string, integer|boolean|string>
---@param shape {m: integer, n: integer, k: integer, width: integer, threads: integer}
---@return whet.Loop tasks for the threads
function product.pack(s, p, knob, shape)
  local bands = knob.pack_left and shape.threads or knob.bands
  local looks_ahead = knob.ahead and knob.ahead ~= "none"
  local depth = even_tile(shape.k, knob.depth, looks_ahead and TERMS_IN_A_RUN or 1, 1)
  local blocks = ceiling(shape.threads, bands)
  local deep = shape.k > depth

  local strips, row = s:split(p.rows, knob.rows)
  local band, strip = s:split(strips, {parts = bands})
  local block, in_block = s:split(p.columns, even_tile(shape.n, knob.columns, shape.width, blocks))
  local panel, lane = s:split(in_block, shape.width)
  local slab, sum, term = nil, panel, p.terms
  if deep then slab, term = s:split(p.terms, depth) end
  -- A tile is set just before its first terms are added, which spares the result a pass of its own.
  if deep and p.is_set_first then
    s:absorb(slab)
    sum, term = s:split(term, {parts = 1})
  end

  local order = {band, block, strip, panel, term, row, lane}
  if sum ~= panel then table.insert(order, 5, sum) end
  if deep then table.insert(order, knob.pack_left and 2 or 3, slab) end
  s:reorder(order)
  local tasks = knob.pack_left and band or bands == 1 and block or s:collapse(band, block)
  block = knob.pack_left and block or slab or tasks
  if deep or not p.is_private then s:stage(p.result, sum, {still = term}) end
  for _, left in ipairs(knob.pack_left and product.operands(p.left) or {}) do
    s:stage(left.array, slab or band, {layout = {strip, term, row}, along = row, still = lane})
  end
  local packed = {}
  for i, right in ipairs(knob.pack_right and product.operands(p.right) or {}) do
    packed[i] =
      s:stage(right.array, block, {layout = {panel, term, lane}, along = lane, still = row})
  end
  if looks_ahead then
    term = prefetch_tiles(s, p, knob, {block = block, strip = strip, panel = sum, term = term})
  elseif deep and not p.is_private and not p.is_set_first then
    s:prefetch(p.result, panel, 0)
  end
  for _, buffer in ipairs(knob.near and packed or {}) do s:prefetch(buffer, term, 8) end
  s:unroll(term, knob.unroll)
  s:unroll(row)
  s:vectorize(lane)
  return tasks
end

local ROWS, VECTORS = {2, 3, 4, 5, 6, 8, 10, 12, 14, 16}, {1, 2, 3, 4}
local COLUMNS = {32, 48, 96, 128, 192, 256, 384, 512, 1024}

--- The tile, a row of `right` and an element of `left` must fit the registers.
local function fits(rows, vectors, target) return (rows + 1) * vectors + 1 <= target.registers end

--- The tiles that should take the fewest cycles for a term, best first. A core starts two products
--- and two loads in a cycle, and a sum can take a term in every fourth.
---@param target whet.Target
---@param m integer
---@param across integer vectors in a row of the result
---@return {rows: integer, vectors: integer}[]
local function rank_tiles(target, m, across)
  local function cycles(rows, vectors)
    return rows == 0 and 0 or math.max(rows * vectors / 2, 4) + (rows + 2 * vectors) / 8
  end
  local tiles = {}
  for _, rows in ipairs(up_to(ROWS, m)) do
    for _, vectors in ipairs(up_to(VECTORS, across)) do
      local panel = m // rows * cycles(rows, vectors) + cycles(m % rows, vectors)
      if fits(rows, vectors, target) then
        local cost = ceiling(across, vectors) * panel
        tiles[#tiles + 1] = {rows = rows, vectors = vectors, cost = cost}
      end
    end
  end
  table.sort(tiles, function(a, b)
    if a.cost ~= b.cost then return a.cost < b.cost end
    return a.rows * 8 + a.vectors < b.rows * 8 + b.vectors
  end)
  return tiles
end

--- The last of the values that is within the limit, or else the first.
---@param values integer[]
---@param limit number
---@return integer
local function within(values, limit)
  local chosen = values[1]
  for _, value in ipairs(values) do chosen = value <= limit and value or chosen end
  return chosen
end

local MOST_FLOPS_FOR_ONE_THREAD = 1e7 -- past which threads always pay for their start

--- The `cpu` schedule of a product.
---@param p whet.Product
---@return table definition for `k:schedule`
function product.cpu(p)
  local element = p.result.type
  p = setmetatable({is_set_first = true}, {__index = p})

  local function knobs(target, sizes)
    local m, n, k = p.extents(sizes)
    local bands = {}
    for count = 1, target.threads do
      if target.threads % count == 0 then bands[#bands + 1] = count end
    end
    return {
      rows = up_to(ROWS, m),
      vectors = up_to(VECTORS, ceiling(n, target.lanes(element))),
      depth = up_to({128, 192, 256, 384, 512, 1024}, k),
      columns = up_to(COLUMNS, n),
      bands = bands,
      parallel = target.threads > 1 and 2 * m * n * k < MOST_FLOPS_FOR_ONE_THREAD and {true, false}
        or target.threads > 1,
      pack_left = {false, true},
      pack_right = {true, false},
      ahead = {"left", "right", "result", "none"},
      near = {false, true},
      unroll = {1, 2, 4},
    }
  end

  -- Small operands are used where they lie. If there are few rows, fetching `right` takes as long
  -- as using it, so it comes in narrow blocks, each during the work on the last.
  local function guess(target, sizes, tile, changes)
    local m, n, k = p.extents(sizes)
    local offered, bytes = knobs(target, sizes), element.bytes
    local is_cached = (m * k + k * n + m * n) * bytes <= target.l2_bytes // 2
    local is_flat = not is_cached and m <= 64
    local depth = within(offered.depth, 2048 // bytes)
    local columns = is_flat and tile.vectors * target.lanes(element)
      or target.l2_bytes // 2 // (math.min(depth, k) * bytes)
    local choice = {
      rows = tile.rows, vectors = tile.vectors, depth = depth,
      columns = within(offered.columns, columns), bands = m > 2 * n and target.threads or 1,
      parallel = target.threads > 1 and 2 * m * n * k > 2e5, pack_left = false,
      pack_right = k * n * bytes > target.l1_bytes, unroll = 4,
      near = not is_cached and not is_flat and k * n * bytes > target.l1_bytes,
      ahead = is_cached and "none" or is_flat and "right" or "left",
    }
    for name, value in pairs(changes) do choice[name] = value end
    if choice.pack_left or not choice.parallel then choice.bands = 1 end
    return choice
  end

  return {
    knobs = knobs,
    where = {
      fits,
      function(pack_left, parallel, bands) return bands == 1 or parallel and not pack_left end,
      function(pack_left, ahead) return not pack_left or ahead ~= "left" end,
      function(pack_right, near) return pack_right or not near end,
    },
    start = function(target, sizes)
      local m, n = p.extents(sizes)
      local tiles = rank_tiles(target, m, ceiling(n, target.lanes(element)))
      local guesses = {}
      for i = 1, math.min(#tiles, 3) do guesses[i] = guess(target, sizes, tiles[i], {}) end
      for _, changes in ipairs {
        -- A quick third cache can hold the block, and `left` is then read fewer times.
        {columns = table.remove(up_to(COLUMNS, n)), near = false, ahead = "result"},
        {pack_right = true, near = not guesses[1].near},
        {pack_right = not guesses[1].pack_right, near = false},
        {ahead = "none", unroll = 1}, {pack_left = true, pack_right = true, ahead = "result"},
      } do guesses[#guesses + 1] = guess(target, sizes, tiles[1], changes) end
      return guesses
    end,
    apply = function(s, knob, target, sizes)
      local m, n, k = p.extents(sizes)
      local tasks = product.pack(s, p, knob, {
        m = m, n = n, k = k, width = knob.vectors * target.lanes(element),
        threads = knob.parallel and target.threads or 1,
      })
      if knob.parallel then s:parallel(tasks) end
    end,
  }
end

return product
