-- Schedules for the one-dimensional passes.
local f64 = require("whet").f64
local fpga = require("whet.recipes").fpga
local ceiling = require("whet.recipes.tiles").ceiling

local schedules = {}

local function lines_last(s, pass)
  return s:array(pass.source).rank == 2 and {2, 1} or {2, 3, 1}
end

-- A block of lines is turned in the first cache, so that a vector holds one point of several lines.
-- While a batch of `knob.ahead` blocks is filtered, the next one is fetched. Returns the batches.
local function for_processor(s, knob, pass)
  local batch, in_batch = s:split("j", knob.lines * math.max(knob.ahead, 1))
  local block, line = s:split(in_batch, knob.lines)
  local group, lane = s:split(line, knob.lanes)
  local strip, row = s:split("i", ceiling(knob.rows, pass.bands))
  s:reorder(batch, block, strip, group, row, lane)
  if knob.ahead > 0 then s:prefetch(pass.source, batch, 1, strip) end
  if knob.ahead > 0 and not knob.stream then s:prefetch("y", block, 1, strip) end
  s:stage(pass.source, block, {order = lines_last(s, pass)})
  s:unroll(row)
  s:vectorize(lane)
  if knob.stream then s:stream("y") end
  return batch
end

local function processor_knobs(target)
  local width = target.lanes(f64)
  return {
    lines = {8, 16, 32}, lanes = {width, 2 * width}, rows = {4, 6, 8, 12},
    stream = {true, false}, ahead = {0, 1, 4, 8, 16},
  }, {
    function(lines, lanes) return lines % lanes == 0 end,
    function(lanes, rows) return lanes // width * rows < target.registers end,
  }
end

-- Eight sums are under way, and a block's part of a row of y is a cache line.
local function processor_guesses(target, sizes, pass)
  local line_bytes = pass.bands * math.max(pass.points(sizes), 1) * f64.bytes
  local is_cached = 2 * line_bytes * sizes.ndat <= target.l2_bytes * target.threads
  local ahead = 1
  for _, blocks in ipairs {4, 8, 16} do
    local fits = 8 * blocks * line_bytes <= target.l2_bytes // 6
    if fits and 8 * blocks * 8 * target.threads <= sizes.ndat then ahead = blocks end
  end
  local function guess(lines, vectors, stream, blocks)
    return {
      lines = lines, lanes = vectors * target.lanes(f64), rows = 8 // vectors, stream = stream,
      ahead = is_cached and 0 or blocks,
    }
  end
  local vectors = target.lanes(f64) < 8 and 2 or 1
  local stream = not is_cached and sizes.ndat % 8 == 0 -- or the rows of y are not aligned
  return {
    guess(8, vectors, stream, ahead), guess(16, 2, stream, math.min(ahead, 8)),
    guess(32, vectors, false, math.min(ahead, 4)),
  }
end

function schedules.cpu(pass) return {
  knobs = processor_knobs,
  start = function(target, sizes) return processor_guesses(target, sizes, pass) end,
  apply = function(s, knob) s:parallel(for_processor(s, knob, pass)) end,
} end

-- Neighbouring items take neighbouring lines, so they store together; local memory lets them load
-- together too. A line is cut into equal spans of at most `knob.span` values.
local function for_graphics(s, knob, pass, sizes)
  local points, rows = math.max(pass.points(sizes), 1), ceiling(knob.rows, pass.bands)
  local spans = ceiling(pass.bands * points, knob.span)
  local strips = ceiling(ceiling(points, spans), rows * knob.turns)
  local block, line = s:split("j", knob.lines)
  local strip, row = s:split("i", rows)
  local span, in_span = s:split(strip, strips * knob.turns)
  local turn, own = s:split(in_span, strips)
  s:reorder(block, span, own, line, turn, row)
  s:stage(pass.source, span, {memory = "local", order = lines_last(s, pass), pad = 1})
  s:bind(s:collapse(block, span), "group.x") -- a line's spans run together, and share their halos
  s:bind(own, "item.y")
  s:bind(line, "item.x")
  s:unroll(row)
end

local function graphics_knobs(target, pass)
  return {lines = {16, 32, 64}, span = {64, 96, 160}, rows = {4, 8}, turns = {1, 2, 4}}, {
    function(lines, span, rows, turns)
      local items = lines * span // (rows * turns)
      return items >= 128 and items <= math.min(target.group_size, 640)
    end,
    function(lines, span)
      return (lines + 1) * (span + pass.bands * pass.reach) * f64.bytes <= target.local_memory
    end,
  }
end

local GRAPHICS_GUESSES = {
  {lines = 32, span = 160, rows = 8, turns = 2},
  {lines = 32, span = 160, rows = 8, turns = 1},
  {lines = 32, span = 96, rows = 8, turns = 1},
  {lines = 32, span = 64, rows = 8, turns = 1},
  {lines = 16, span = 160, rows = 8, turns = 1},
}

function schedules.gpu(pass) return {
  knobs = function(target)
    return (target.is_cpu and processor_knobs or graphics_knobs)(target, pass)
  end,
  start = function(target, sizes)
    return target.is_cpu and processor_guesses(target, sizes, pass) or GRAPHICS_GUESSES
  end,
  apply = function(s, knob, target, sizes)
    if not target.is_cpu then return for_graphics(s, knob, pass, sizes) end
    local batch = for_processor(s, knob, pass)
    s:bind((s:split(batch, ceiling(32, math.max(knob.ahead, 1)))), "group.x")
  end,
} end

function schedules.fpga(pass)
  return fpga.filter {
    lines = "j", points = "i", source = pass.source, result = "y", element = f64,
    taps = 16 * pass.bands,
  }
end

return schedules
