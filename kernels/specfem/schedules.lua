-- Schedules for a kernel that gathers one global field, takes a weak divergence with the operators
-- of element.lua, and subtracts it from another. The knob `shared` says how neighbours add.
local whet = require "whet"
local N = require("specfem.gll").count

---@class specfem.Forces
---@field mesh specfem.Mesh
---@field field whet.Array which is gathered
---@field result whet.Array which is summed into

local MOVES, SUMS = {"gather", "assemble"}, {"flux", "divergence"}

-- On a processor ----------------------------------------------------------------------------------

-- A dozen arrays at once are more than the hardware follows, and a burst of hints would stall, so
-- they are spread over the element's phases.
local function prefetch_element(s, knob, forces, elements)
  local turns = {"gather.k", "flux.k", "divergence.k", "assemble.k"}
  for number, array in ipairs(forces.mesh.per_point) do
    local is_followed = knob.follow ~= "none" and array == forces.mesh.ibool
    s:prefetch(array, elements, knob.ahead + (is_followed and 1 or 0), turns[number % #turns + 1])
  end
  if knob.follow ~= "none" then
    local along = knob.follow == "planes" and ".k" or ".j"
    s:prefetch(forces.field, elements, 1, "gather" .. along)
    s:prefetch(forces.result, elements, 1, "assemble" .. along)
  end
end

-- Lanes are neighbouring points of one plane, so the sums along i and j become shuffles.
local function vectorize_element(s, knob, forces, elements)
  if knob.ahead > 0 then prefetch_element(s, knob, forces, elements) end
  -- Large arrays start alike in a page, and a dozen of them outnumber the ways of the first cache.
  for number = 2, knob.copies + 1 do s:stage(forces.mesh.per_point[number], elements) end
  -- Stores that follow one another into one cache line retire together.
  if forces.field.rank > 1 then s:reorder("gather.c", "gather.i") end
  for _, name in ipairs(MOVES) do
    if forces.field.rank > 1 then s:unroll(name .. ".c") end
    s:unroll(name .. ".i")
  end
  for _, name in ipairs(SUMS) do
    local tile, lane = s:split(s:scope(name):collapse("j", "i"), knob.lanes)
    s:unroll(tile)
    s:vectorize(lane)
  end
end

-- A plane has 25 points, so the widest vectors leave the most lanes idle.
local function widths(target)
  local lanes = math.min(target.lanes(whet.f32), 16)
  return {math.min(lanes, 8), lanes}
end

local function processor_knobs(target, methods)
  return {
    shared = methods, lanes = widths(target), ahead = {1, 2, 0}, copies = {4, 0},
    follow = {"planes", "rows", "none"}, -- of the next element, whose nodes are asked for
  }, {function(ahead, follow) return ahead > 0 or follow == "none" end}
end

local function processor_guesses(target)
  local guesses = {}
  for _, follow in ipairs {"planes", "rows"} do
    for _, lanes in ipairs(widths(target)) do
      for _, copies in ipairs {4, 0} do
        table.insert(guesses,
          {shared = "owner", lanes = lanes, ahead = 1, follow = follow, copies = copies})
      end
    end
  end
  return guesses
end

-- A colour takes whole runs of elements, whose nodes are then still in the cache for one another.
local function divide_elements(s, knob, target)
  return s:split("e", knob.shared == "colour" and 32 or {parts = target.threads})
end

local function cpu(forces)
  return {
    knobs = function(target)
      return processor_knobs(target,
        target.threads == 1 and {"owner"} or {"owner", "private", "colour", "serial", "atomic"})
    end,
    start = processor_guesses,
    apply = function(s, knob, target)
      local runs, elements = divide_elements(s, knob, target)
      vectorize_element(s, knob, forces, elements)
      s:parallel(runs, {reduce = knob.shared})
    end,
  }
end

-- On a graphics processor -------------------------------------------------------------------------

-- With `points = 1` a group is one element, and an item one point. With 5 an item is a column along
-- k, which stays in its registers, and a group is several elements.
local function for_graphics(s, knob, forces)
  local among_items = {reduce = knob.shared == "atomic" and "atomic" or "serial"}
  local group, element = "e", "e"
  if knob.elements > 1 then group, element = s:split("e", knob.elements) end

  local function bind(k, j, i)
    if knob.points == 1 then s:bind(k, "item.z", among_items) else s:unroll(k) end
    s:bind(j, "item.y", among_items)
    s:bind(i, "item.x", among_items)
  end

  -- The geometry can be on its way to the registers while the field is gathered.
  for _, array in ipairs(knob.early and forces.mesh.per_point or {}) do
    if array ~= forces.mesh.ibool then
      bind(select(2, s:stage(array, element, {layout = {"flux.k", "flux.j", "flux.i"}})))
    end
  end
  for _, name in ipairs(SUMS) do bind(name .. ".k", name .. ".j", name .. ".i") end
  for _, name in ipairs(MOVES) do
    local k, j, i, c = name .. ".k", name .. ".j", name .. ".i", name .. ".c"
    if knob.neighbours == "components" then
      c, i = s:split(s:collapse(j, i, c), N * N)
      j, i = s:split(i, N)
    end
    if forces.field.rank > 1 then s:unroll(c) end
    bind(k, j, i)
  end
  if knob.elements > 1 then s:bind(element, "item.z", among_items) end
  s:bind(group, "group.x", {reduce = knob.shared})
end

-- Colouring and adding in order give the same sums in every run, but are the work of a single item.
local MOST_ELEMENTS_IN_ORDER = 10000

local function gpu(forces)
  return {
    knobs = function(target)
      if target.is_cpu then
        return processor_knobs(target, {"owner", "colour", "serial", "atomic"})
      end
      return {
        shared = {"atomic", "colour", "serial"}, points = {N, 1}, elements = {5, 1},
        early = {true, false},
        neighbours = forces.field.rank > 1 and {"components", "nodes"} or {"nodes"},
      }, {
        function(points, elements) return points > 1 or elements == 1 end,
        function(shared, nspec) return shared == "atomic" or nspec <= MOST_ELEMENTS_IN_ORDER end,
        function(shared, points, early, neighbours)
          return shared == "atomic" or (points == 1 and not early and neighbours == "nodes")
        end,
      }
    end,
    start = function(target)
      if target.is_cpu then return processor_guesses(target) end
      return {
        {shared = "atomic", points = 1, early = true},
        {shared = "atomic", points = N, elements = 5, early = true},
        {shared = "atomic", points = N, elements = 5, early = false},
      }
    end,
    apply = function(s, knob, target)
      if not target.is_cpu then return for_graphics(s, knob, forces) end
      local runs, elements = divide_elements(s, knob, target)
      vectorize_element(s, knob, forces, elements)
      s:bind(runs, "group.x", {reduce = knob.shared})
    end,
  }
end

-- On an FPGA --------------------------------------------------------------------------------------

-- Each phase takes a point in a cycle, while the next element's geometry arrives. A sum into a
-- node must wait for the last one, which takes far less time if the field stays on the chip.
local function fpga(forces)
  local ULTRA_WORDS = 4096
  return {
    knobs = function(target, sizes)
      local elements = sizes.nglob * (forces.field.rank > 1 and 3 or 1)
      local fields = target.dies[1].uram // math.ceil(elements / ULTRA_WORDS)
      return {on_chip = {table.unpack({2, 1, 0}, math.max(3 - fields, 1))}, ii = {1, 2, 4, 8}}
    end,
    apply = function(s, knob)
      for _, name in ipairs {"gather", "flux", "divergence", "assemble"} do
        s:pipeline(name .. ".i", name == "flux" and knob.ii or 1)
      end
      for _, array in ipairs(forces.mesh.per_point) do s:stage(array, "e", {buffers = 2}) end
      for i = 1, knob.on_chip do
        s:stage(({forces.result, forces.field})[i], nil, {memory = "uram"})
      end
    end,
  }
end

--- Gives the kernel its schedules.
---@param k whet.Kernel
---@param forces specfem.Forces
return function(k, forces)
  k:schedule("cpu", cpu(forces))
  k:schedule("gpu", gpu(forces))
  k:schedule("fpga", fpga(forces))
end
