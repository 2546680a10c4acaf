-- Automatic schedules for a processor, with threads or as an OpenCL device.
local arrange = require "whet.automatic.arrange"
local nests = require "whet.automatic.nests"
local products = require "whet.automatic.products"
local recipe = require "whet.recipes.product"

local processor = {}

local LEAST_SHARED_WORK = 50000 -- accesses; fewer take less time than waking the threads
local TRANSPOSE = {true, false, first = true, second = false, reshapes = true}

--- Whether the loop is worth the threads, which are the same for every loop inside it.
---@param planner whet.Planner
---@param loop whet.Nest
---@return boolean
local function wants_threads(planner, loop)
  local target, threads = planner.target, planner.target.threads
  if threads == 1 or loop.work < LEAST_SHARED_WORK or (loop.extent or 0) < threads then
    return false
  end
  local carried = planner.s:dependence(loop.name)
  -- Groups have no private copies of an array, and a large one costs more than it gains.
  if carried == "serial" or carried == "reduction" and nests.access(loop, function(access)
    return access.is_update and next(access.steps) and not access.steps[loop.name]
      and (target.family == "gpu" or 20 * (access.elements or 0) > loop.work)
  end) then return false end
  return target.family == "gpu" or planner:choose("parallel", {true, false, first = true})
end

---@param planner whet.Planner
---@param loop whet.Loop
---@param is_uneven boolean
local function give_threads(planner, loop, is_uneven)
  local s = planner.s
  planner:attempt(("loop %s has one thread"):format(loop), function()
    local options = {reduce = s:dependence(loop) ~= "none" and "private" or nil}
    if planner.target.family == "gpu" then return s:bind(loop, "group.x", options) end
    options.dynamic = is_uneven or nil
    s:parallel(loop, options)
  end)
end

---@param planner whet.Planner
---@param loop whet.Nest
---@return integer
local function lanes_of(planner, loop)
  local lanes = planner.target.lanes(nests.element(loop))
  return planner.target.family == "gpu" and math.min(lanes, 16) or lanes
end

---@param planner whet.Planner
---@param loop whet.Nest
---@return boolean
local function wants_vectors(planner, loop)
  if (loop.extent or 2) < 2 or nests.access(loop, function(access)
    return access.is_store and access.is_indirect
  end) or planner.s:dependence(loop.name) == "serial" then return false end
  local scattered = nests.scatter(loop, loop.name)
  return scattered == 0
    or planner:choose("gather", {true, false, first = scattered < loop.work / 2, reshapes = true})
end

--- Splits off a few vectors, which start where the arrays' rows do.
---@param planner whet.Planner
---@param loop whet.Nest
---@return whet.Loop, whet.Loop, integer the chunks, their lanes, and how many those are
local function split_vectors(planner, loop)
  local lanes = lanes_of(planner, loop)
  local width = lanes * planner:choose("vectors", {1, 2, 4, first = 2})
  while width > 2 and width >= 2 * (loop.extent or lanes) do width = width // 2 end
  local shift = (loop.first or 0) % width
  local chunk, lane =
    planner.s:split(loop.name, shift > 0 and {size = width, shift = shift} or width)
  return chunk, lane, width
end

---@param s whet.Schedule
---@param lane whet.Loop
local function vectorize(s, lane)
  s:vectorize(lane, {reduce = s:dependence(lane) ~= "none" and "private" or nil})
end

--- Asks for what is too large for the caches some way ahead of the vectors that read it.
---@param planner whet.Planner
---@param loop whet.Nest as it was before the split
---@param chunk whet.Loop
---@param width integer
local function prefetch_inputs(planner, loop, chunk, width)
  for _, input in ipairs(nests.arrays(loop, function(access)
    return loop.height == 1 and not access.is_store and access.steps[loop.name] == 1
      and not access.is_indirect and nests.bytes(access) > 4 * planner.target.l2_bytes
  end)) do
    local bytes = planner:choose("ahead", {0, 1024, 4096, first = 1024, second = 0})
    local distance = bytes // (width * input.type.bytes)
    if distance > 0 then
      planner.s:try(planner.s.prefetch, planner.s, input.array, chunk, distance, {new = true})
    end
  end
end

--- One loop as vectors, with whatever it holds.
---@param planner whet.Planner
---@param loop whet.Nest
---@return whet.Loop the loop that remains outermost
local function line(planner, loop)
  local outermost = loop.name
  if wants_vectors(planner, loop) then
    planner:attempt(("loop %s has no vectors"):format(loop.name), function()
      local chunk, lane, width = split_vectors(planner, loop)
      prefetch_inputs(planner, loop, chunk, width)
      vectorize(planner.s, lane)
      outermost = chunk
    end)
  end
  return outermost
end

--- Whether rows that advance together share a load, or hide one another's latency.
---@param planner whet.Planner
---@param loop whet.Nest
---@return boolean
local function gains_from_rows(planner, loop)
  for _, inner in ipairs(loop.inner) do
    if planner.s:dependence(inner.name) ~= "none" or nests.access(inner, function(access)
      return access.steps[inner.name] and (not access.steps[loop.name] or nests.access(inner,
        function(other) return other.array == access.array and other.element ~= access.element end))
    end) then return true end
  end
  return false
end

--- A few rows advance together through each of the loops inside them.
---@param planner whet.Planner
---@param loop whet.Nest
---@return whet.Loop? the loop that remains outermost, if it was done
local function jam_rows(planner, loop)
  local s = planner.s
  if not nests.is_rectangular(loop) or not gains_from_rows(planner, loop) then return end
  local rows = planner:choose("rows", {1, 2, 4, 8, first = 4, second = 1})
  if rows == 1 then return end
  local vectors = {}
  for i, inner in ipairs(loop.inner) do vectors[i] = wants_vectors(planner, inner) end
  local done, band = s:try(function()
    local band, row = s:split(loop.name, rows)
    local lanes = {}
    for i, inner in ipairs(loop.inner) do
      local chunk, width = inner.name, nil
      if vectors[i] then chunk, lanes[#lanes + 1], width = split_vectors(planner, inner) end
      s:reorder(chunk, row)
      if width then prefetch_inputs(planner, inner, chunk, width) end
    end
    s:unroll(row)
    for _, lane in ipairs(lanes) do vectorize(s, lane) end
    return band
  end)
  return done and band or nil
end

--- Where the arrays lie across the loop that can be a vector, tiles of them are transposed.
---@param planner whet.Planner
---@param loop whet.Nest
---@return whet.Loop? the loop that remains outermost, if it was done
local function transpose_tiles(planner, loop)
  local s, inner = planner.s, loop.inner[1]
  if #loop.inner > 1 or not nests.is_rectangular(loop) then return end
  local is_serial = s:dependence(inner.name) == "serial"
  local side, other = is_serial and loop or inner, is_serial and inner or loop
  local across = nests.arrays(inner, function(access)
    return nests.is_strided(access, side.name) and access.steps[other.name]
      and not nests.is_strided(access, other.name)
      and access.dimensions[side.name] ~= access.dimensions[other.name]
  end)
  if #across == 0 or s:dependence(side.name) ~= "none"
    or not planner:choose("transpose", TRANSPOSE) then return end
  local width, length = lanes_of(planner, side), planner:choose("length", {16, 64, 256, first = 64})
  local band
  return planner:attempt(("loops %s and %s are not tiled"):format(loop.name, inner.name), function()
    local row, tile, column
    band, row = s:split(loop.name, is_serial and width or length)
    tile, column = s:split(inner.name, is_serial and length or width)
    if is_serial then s:reorder(tile, column, row) else s:reorder(tile, row) end
    for _, access in ipairs(across) do
      s:stage(access.array, tile, {order = nests.order_along(access, side.name)})
    end
    s:vectorize(is_serial and row or column)
  end) and band or nil
end

---@param planner whet.Planner
---@param found whet.FoundProduct
---@param has_threads boolean
---@return whet.Loop? the loop over tasks, if it was done
local function pack_product(planner, found, has_threads)
  local target = planner.target
  local tiles = target.registers >= 32 and {"4x4", "6x2", "6x4", "8x3", "12x2", first = "6x4"}
    or {"3x3", "4x2", "4x3", "6x2", first = "6x2"}
  local rows, vectors = nests.pair(planner:choose("tile", tiles))
  local knob = {
    rows = rows, bands = 1, pack_right = true,
    depth = planner:choose("depth", {128, 256, 512, 1024, first = 256, second = 1024}),
    columns = planner:choose("panel", {64, 128, 256, 512, first = 256}),
    pack_left = planner:choose("pack", {false, true, first = false, second = true}),
    unroll = planner:choose("unroll", {1, 4, first = 4}),
    near = planner:choose("hints", {true, false, first = true, second = false}),
  }
  knob.ahead = not knob.near and "none" or knob.pack_left and "result" or "left"
  local shape = {
    m = found.counts.m, n = found.counts.n, k = found.counts.k,
    width = vectors * math.min(target.lanes(found.element), target.family == "gpu" and 16 or 64),
    threads = has_threads and target.threads or 1,
  }
  local tasks
  return planner:attempt(("the product over %s is not packed"):format(found.terms), function()
    products.square(planner.s, found)
    tasks = recipe.pack(planner.s, found, knob, shape)
  end) and tasks or nil
end

local schedule_nest

--- A band of rows passes through each inner loop in turn, when some of those want it transposed.
---@param planner whet.Planner
---@param loop whet.Nest
---@return whet.Loop? the loop over bands, if it was done
local function part_rows(planner, loop)
  local s, serial = planner.s, nil
  for _, inner in ipairs(#loop.inner > 1 and nests.is_rectangular(loop) and loop.inner or {}) do
    if s:dependence(inner.name) == "serial" then serial = inner end
  end
  if not serial or not planner:choose("transpose", TRANSPOSE) then return end
  local done, band = s:try(function()
    local band, row = s:split(loop.name, lanes_of(planner, serial))
    for _, part in ipairs(arrange.distribute(s, nests.find(s, row.name))) do
      local nest = nests.find(s, part)
      if #nest.inner > 1 then s:reject("its loops cannot be parted") end
      if nest.height > 1 then schedule_nest(planner, nest, true) end
    end
    return band
  end)
  return done and band or nil
end

---@param planner whet.Planner
---@param loop whet.Nest
---@param is_threaded boolean whether a loop around it has the threads
function schedule_nest(planner, loop, is_threaded)
  local s = planner.s
  local found = products.at(s, loop)
  local has_threads = not is_threaded
    and wants_threads(planner, found and nests.find(s, found.rows) or loop)
  local outermost = found and pack_product(planner, found, has_threads)
  if not outermost and (loop.height == 1 or arrange.is_contiguous(s, loop)) then
    outermost = line(planner, loop)
  elseif not outermost and loop.height == 2 then
    outermost = transpose_tiles(planner, loop) or part_rows(planner, loop)
      or jam_rows(planner, loop)
  end
  for _, inner in ipairs(outermost and {} or loop.inner) do
    schedule_nest(planner, inner, is_threaded or has_threads)
  end
  if has_threads then
    give_threads(planner, outermost or loop.name, not nests.is_rectangular(loop))
  end
end

--- Large arrays that are only written need not pass through the cache.
---@param planner whet.Planner
---@param kernel whet.Nest
local function stream_outputs(planner, kernel)
  for _, output in ipairs(nests.arrays(kernel, function(access)
    return access.is_store and nests.bytes(access) > 4 * planner.target.l2_bytes
      and not nests.access(kernel, function(other)
        return other.storage == access.storage and (other.is_update or not other.is_store)
      end)
  end)) do
    if planner:choose("stream", {true, false, first = true, second = false}) then
      planner.s:try(planner.s.stream, planner.s, output.array)
    end
  end
end

---@param planner whet.Planner
function processor.full(planner)
  local s, is_alone = planner.s, planner.target.threads == 1
  arrange.collapse_short(s, nests.read(s))
  arrange.block_steps(planner, nests.read(s))
  products.isolate(s)
  arrange.interchange(planner, nests.read(s), {0, 64, 256, 1024, first = 0, second = 256})
  arrange.fuse(planner, {
    "none", "aligned", "lagged", reshapes = true,
    first = is_alone and "lagged" or "aligned", second = is_alone and "aligned" or "lagged",
  })
  arrange.overlap_steps(planner, nests.read(s))
  local kernel = nests.read(s)
  for _, loop in ipairs(kernel.inner) do schedule_nest(planner, loop, false) end
  for _, small in ipairs(kernel.small) do s:try(s.unroll, s, small.name) end
  stream_outputs(planner, kernel)
end

return processor
