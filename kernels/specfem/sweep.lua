-- Schedules for one pass over the components of every node: loops "node" and "c".
local whet = require "whet"

local function processor_knobs(target)
  local lanes = target.lanes(whet.f32)
  return {values = {lanes, 2 * lanes, 4 * lanes}, ahead = {0, 256, 1024}}
end

-- Returns the loop over the threads' parts.
local function for_processor(s, knob, target, arrays)
  local vectors, lane = s:split(s:collapse("node", "c"), knob.values)
  local part, vector = s:split(vectors, {parts = target.threads})
  s:vectorize(lane)
  for _, array in ipairs(knob.ahead > 0 and arrays or {}) do
    s:prefetch(array, vector, knob.ahead // knob.values)
  end
  return part
end

--- Gives the kernel its schedules.
---@param k whet.Kernel
---@param arrays whet.Array[] which the pass reads
return function(k, arrays)
  k:schedule("cpu", {
    knobs = processor_knobs,
    start = function(target) return {values = 2 * target.lanes(whet.f32), ahead = 256} end,
    apply = function(s, knob, target) s:parallel(for_processor(s, knob, target, arrays)) end,
  })
  k:schedule("gpu", {
    knobs = function(target)
      if target.is_cpu then return processor_knobs(target) end
      return {values = {4, 2, 1}, items = {256, 128, 512}}
    end,
    apply = function(s, knob, target)
      if target.is_cpu then return s:bind(for_processor(s, knob, target, arrays), "group.x") end
      local vectors, lane = s:split(s:collapse("node", "c"), knob.values)
      local group, item = s:split(vectors, knob.items)
      s:vectorize(lane)
      s:bind(item, "item.x")
      s:bind(group, "group.x")
    end,
  })
end
