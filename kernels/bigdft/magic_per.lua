-- BigDFT's magic filter along periodic lines, with the result transposed.
local whet = require "whet"
local f64, loop = whet.f64, whet.loop
local m = require("bigdft.filters").magic

local k = whet.kernel "magic_per"
local n, ndat = k:size("n", 124), k:size("ndat", 17160)
local x = k:input("x", f64, {ndat, n})
local y = k:output("y", f64, {n, ndat})
k:flops(32 * n * ndat)

k:algorithm(function()
  for j in loop("j", 0, ndat) do
    for i in loop("i", 0, n) do
      local sum = 0
      for l = -8, 7 do sum = sum + m[l] * x[j][(i + l) % n] end
      y[i][j] = sum
    end
  end
end)

-- A block of lines is turned in the first cache, so that a vector holds one point of several lines.
-- `spread` gives the blocks to threads, or to the work-groups of a processor.
local function for_processor(s, knob, spread)
  local block, line = s:split("j", knob.lines)
  local group, lane = s:split(line, knob.lanes)
  local strip, row = s:split("i", knob.rows)
  s:reorder(block, strip, group, row, lane)
  s:stage(x, block, {order = {2, 1}}) -- a transposed copy, wrapped edges included
  s:unroll(row)
  s:vectorize(lane)
  if knob.ahead > 0 then s:prefetch(x, block, knob.ahead, strip) end
  if knob.stream then s:stream(y) end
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

k:schedule("cpu", {
  knobs = processor_knobs,
  start = processor_guesses,
  apply = function(s, knob)
    for_processor(s, knob, function(block) s:parallel(block) end)
  end,
})

-- Neighbouring items take neighbouring lines, so they store together; local memory lets them load
-- together too.
local function for_graphics(s, knob)
  local block, line = s:split("j", knob.lines)
  local strip, row = s:split("i", knob.rows)
  local span, in_span = s:split(strip, knob.strips * knob.turns)
  local turn, own = s:split(in_span, knob.strips)
  s:reorder(block, span, own, line, turn, row)
  s:bind(block, "group.x")
  s:bind(span, "group.y")
  s:bind(own, "item.y")
  s:bind(line, "item.x")
  s:stage(x, span, {memory = "local", order = {2, 1}, pad = 1})
  s:unroll(row)
end

k:schedule("gpu", {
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
    if not target.is_cpu then return for_graphics(s, knob) end
    for_processor(s, knob, function(block) s:bind((s:split(block, 32)), "group.x") end)
  end,
})

return k
