-- Schedules for the one-dimensional passes.
local f64 = require("whet").f64
local fpga = require("whet.recipes").fpga

local schedules = {}

local function lines_last(s, pass)
  return s:array(pass.source).rank == 2 and {2, 1} or {2, 3, 1}
end

-- A block of lines is turned in the first cache, so that a vector holds one point of several lines.
-- `spread` gives the blocks to threads, or to the work-groups of a processor.
local function for_processor(s, knob, pass, spread)
  local block, line = s:split("j", knob.lines)
  local group, lane = s:split(line, knob.lanes)
  local strip, row = s:split("i", knob.rows)
  s:reorder(block, strip, group, row, lane)
  s:stage(pass.source, block, {order = lines_last(s, pass)})
  s:unroll(row)
  s:vectorize(lane)
  if knob.ahead > 0 then s:prefetch(pass.source, block, knob.ahead, strip) end
  if knob.stream then s:stream("y") end
  spread(block)
end

local function processor_knobs(target)
  return {
    lines = {8, 16, 32, 64}, lanes = {4, 8, 16, 32}, rows = {1, 2, 3, 4, 5, 6, 8},
    stream = {true, false}, ahead = {1, 2, 0},
  }, {
    function(lines, lanes) return lines % lanes == 0 end,
    function(lanes, rows) return lanes * rows <= target.registers * target.lanes(f64) end,
  }
end

local function processor_guesses(target)
  local lanes = math.max(8, 2 * target.lanes(f64))
  return {{lines = lanes, lanes = lanes, rows = 4}, {lines = 16, lanes = 8, rows = 4}}
end

function schedules.cpu(pass) return {
  knobs = processor_knobs,
  start = processor_guesses,
  apply = function(s, knob)
    for_processor(s, knob, pass, function(block) s:parallel(block) end)
  end,
} end

-- Neighbouring items take neighbouring lines, so they store together; local memory lets them load
-- together too.
local function for_graphics(s, knob, pass)
  local block, line = s:split("j", knob.lines)
  local strip, row = s:split("i", knob.rows)
  local span, in_span = s:split(strip, knob.strips * knob.turns)
  local turn, own = s:split(in_span, knob.strips)
  s:reorder(block, span, own, line, turn, row)
  s:bind(block, "group.x")
  s:bind(span, "group.y")
  s:bind(own, "item.y")
  s:bind(line, "item.x")
  s:stage(pass.source, span, {memory = "local", order = lines_last(s, pass), pad = 1})
  s:unroll(row)
end

function schedules.gpu(pass) return {
  knobs = function(target)
    if target.is_cpu then return processor_knobs(target) end
    return {
      lines = {8, 16, 32, 64}, strips = {2, 4, 8, 16, 32}, rows = {2, 4, 8}, turns = {1, 2, 4},
    }, {
      function(lines, strips) return lines * strips >= 64 and lines * strips <= 512 end,
      function(lines, strips, rows, turns)
        return (lines + 1) * (strips * rows * turns + 15) * f64.bytes <= target.local_memory
      end,
    }
  end,
  start = function(target)
    if target.is_cpu then return processor_guesses(target) end
    return {lines = 32, strips = 16, rows = 8, turns = 1}
  end,
  apply = function(s, knob, target)
    if not target.is_cpu then return for_graphics(s, knob, pass) end
    for_processor(s, knob, pass, function(block) s:bind((s:split(block, 32)), "group.x") end)
  end,
} end

function schedules.fpga(pass)
  return fpga.filter {
    lines = "j", points = "i", source = pass.source, result = "y", element = f64,
    taps = 16 * pass.bands,
  }
end

return schedules
