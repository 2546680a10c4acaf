-- The schedule of the kinetic operators on an FPGA.
local f64 = require("whet").f64
local fpga = require("whet.recipes").fpga

local LANES = {1, 2, 4, 8}
local PRODUCTS = 3 * 15 -- for a point
local SUMS = {reduce = "private"} -- of the energies, where there are any

-- A plane, or for axis 3 a slice, comes on the chip with its halo. A window of registers moves
-- along the sweep's axis, a few points of axis 1 wide.
---@return whet.Loop over the units' slabs of the grid
local function sweep_through_window(s, axis, knob)
  local slab, i3 = s:split("i3", {parts = knob.units})
  local run, lane = s:split("i1", knob.lanes)
  local order = ({{i3, "i2", run}, {i3, run, "i2"}, {"i2", run, i3}})[axis]
  s:reorder(order[1], order[2], order[3], lane)
  local tile = s:stage("x", order[1], {buffers = knob.buffers})
  s:stage("y", order[1])
  s:stage(tile, order[3], {slide = true})
  s:vectorize(lane, SUMS)
  s:pipeline(order[3], SUMS)
  return slab
end

---@param has_energies boolean whose sums compute units cannot share
---@return whet.Definition
return function(has_energies)
  return {
    knobs = function(target)
      local knobs, constraints = fpga.knobs(target, 2, {lanes = LANES, buffers = {1, 2}})
      if has_energies then knobs.units = {1} end
      return knobs, constraints
    end,
    start = function(target)
      local room = fpga.multipliers(target, f64) // PRODUCTS // (has_energies and 2 or 1)
      return {units = #target.dies, lanes = fpga.largest(LANES, room)}
    end,
    apply = function(s, knob)
      local slabs = {}
      for axis = 1, 3 do slabs[axis] = sweep_through_window(s:scope("axis" .. axis), axis, knob) end
      if not has_energies then return fpga.connect(s, s:fuse(slabs), {"x", "y"}, knob) end
      for _, slab in ipairs(slabs) do s:dataflow(slab) end
      fpga.ports(s, {"x", "y"}, knob)
    end,
  }
end
