-- Automatic schedules for an FPGA: what is settled for the whole kernel. That is the compute units,
-- the arrays that stay on the chip, the lanes and tiles that a die has room for, and the ports.
local arrange = require "whet.automatic.arrange"
local fpga = require "whet.recipes.fpga"
local nests = require "whet.automatic.nests"
local pipelines = require "whet.automatic.pipelines"
local products = require "whet.automatic.products"

local board = {}

local BLOCK_BYTES, BLOCK_BITS = 2048, 36 -- of a block RAM, and of its widest word
local ULTRA_WORDS = 4096 -- in an UltraRAM, each holding one element
local OFTEN = 16 -- accesses to each element, from which a large array is worth the UltraRAM
local LEAST_WORK = 10000 -- accesses, for a compute unit

--- An array that takes a port, or would if it were large.
---@class whet.Held
---@field storage string
---@field names string[] its own, and those of its views
---@field rank integer
---@field elements integer
---@field bytes integer
---@field accesses number
---@field is_temporary boolean
---@field home? "local"|"uram" if all of it stays on the chip

---@param kernel whet.Nest
---@return whet.Held[] arrays those whose elements are used most often first
local function list_arrays(kernel)
  local arrays, by_storage, listed = {}, {}, {}
  for _, use in ipairs(kernel.uses) do
    local access = use.access
    if not access.is_constant and (access.rank > 0 or not access.is_temporary) then
      local held = by_storage[access.storage] or {
        storage = access.storage, names = {}, rank = access.rank, number = #arrays + 1,
        elements = math.max(access.elements or 1, 1), bytes = nests.bytes(access), accesses = 0,
        is_temporary = access.is_temporary,
      }
      arrays[held.number], by_storage[access.storage] = held, held
      if not listed[access.array] then held.names[#held.names + 1] = access.array end
      listed[access.array], held.accesses = true, held.accesses + use.times
    end
  end
  table.sort(arrays, function(first, second)
    local lead = first.accesses / first.elements - second.accesses / second.elements
    return lead > 0 or lead == 0 and first.number < second.number
  end)
  return arrays
end

---@param target whet.Target
---@param resource string
---@return integer amount on the die that has least
local function least(target, resource)
  local amount = math.huge
  for _, die in ipairs(target.dies) do amount = math.min(amount, die[resource]) end
  return amount
end

--- Small arrays stay in block RAM, and large ones that are used often in UltraRAM. The matrices of
--- a product do not, as its tiles make good use of a port.
---@param planner whet.Planner
---@param arrays whet.Held[]
---@param has_product boolean
---@return number blocks of RAM that they take
local function find_homes(planner, arrays, has_product)
  local room = least(planner.target, "bram18k") * BLOCK_BYTES // 8
  local left, words = room, least(planner.target, "uram") * ULTRA_WORDS
  for _, held in ipairs(arrays) do
    local may_stay = (held.is_temporary or #held.names == 1)
      and not (has_product and held.rank > 1 and held.bytes > BLOCK_BYTES)
    if may_stay and held.bytes <= math.max(left / 2, BLOCK_BYTES) then
      held.home, left = "local", left - held.bytes
    elseif may_stay and held.elements <= words and held.accesses >= OFTEN * held.elements
      and planner:choose("resident", {true, false, first = true, second = false, reshapes = true})
    then
      held.home, words = "uram", words - held.elements
    end
  end
  return (room - left) / BLOCK_BYTES
end

--- What the nests would take, roughly.
---@class whet.Demand
---@field products integer
---@field lane number the share of a die's operators for one lane of every pipeline
---@field narrowest integer bytes, of the elements that pipelines work on
---@field buffers integer
---@field blocks number of RAM, for ports of one bank and the buffers that take their words

---@param plan whet.Plan
---@param nest whet.Nest
---@param demand whet.Demand
local function add_demand(plan, nest, demand)
  local target = plan.planner.target
  if nest.kind == "loop" and products.at(plan.s, nest) then
    demand.products = demand.products + 1
  elseif nest.kind == "loop" and nest.height == 1 then
    local element = nests.element(nest)
    demand.lane = demand.lane + pipelines.cost(nest) / fpga.multipliers(target, element)
    demand.narrowest = math.min(demand.narrowest, element.bytes)
    for _, access in ipairs(plan:passing(nest)) do
      local parts = plan:is_turned(nest) and pipelines.TURNED_LANES
        or pipelines.count_elements(nest, access.storage)
      demand.buffers = demand.buffers + 1
      demand.blocks = demand.blocks + (1 + parts) * target.port_bits / BLOCK_BITS
    end
  else
    for _, loop in ipairs(nest.inner) do add_demand(plan, loop, demand) end
  end
end

--- A kernel that is one loop of independent iterations can be cut into units.
---@param plan whet.Plan
---@param ports integer
---@param on_a_die number units that there is room for
---@return integer
local function count_units(plan, ports, on_a_die)
  local target, loop = plan.planner.target, plan.kernel.body[1]
  if #plan.kernel.body ~= 1 or loop.kind ~= "loop" or (loop.extent or 0) < 2
    or target.vendor ~= "amd" or plan.s:dependence(loop.name) ~= "none"
    or not nests.is_rectangular(loop) then return 1 end
  local offer = fpga.knobs(target, math.max(ports, 1), {}).units
  local most = math.min(math.max(on_a_die // 1, 1) * #target.dies, loop.work / LEAST_WORK)
  offer.first = fpga.largest(offer, math.min(most, loop.extent))
  offer.second = fpga.largest(offer, math.min(#target.dies, offer.first - 1))
  return plan.planner:choose("units", offer)
end

--- In a single unit, the arrays that pass through the chip can each be spread over several banks.
---@param plan whet.Plan
---@param banks number for each of them
---@param room number stripes that the die could keep up with
---@return integer
local function count_stripes(plan, banks, room)
  if banks < 2 or plan.planner.target.vendor ~= "amd" then return 1 end
  local offer = {1}
  while 2 * offer[#offer] <= math.min(banks, 8) do offer[#offer + 1] = 2 * offer[#offer] end
  offer.first, offer.second = fpga.largest(offer, room), 1
  return plan.planner:choose("stripes", offer)
end

--- Shares a die out. Each figure is a knob, whose first guess is what should just fit.
---@param plan whet.Plan
---@param arrays whet.Held[]
---@param resident_blocks number
local function allot(plan, arrays, resident_blocks)
  local target = plan.planner.target
  local demand = {products = 0, lane = 0, narrowest = 8, buffers = 0, blocks = 0}
  add_demand(plan, plan.kernel, demand)
  local ports, passing = 0, 0
  for _, held in ipairs(arrays) do
    if not (held.home and held.is_temporary) then ports = ports + 1 end
    if not held.home then passing = passing + 1 end
  end
  demand.blocks = demand.blocks + passing * 2 * target.port_bits / BLOCK_BITS

  local blocks = 0.8 * least(target, "bram18k")
  local lanes = (demand.products > 0 and 0.1 or 0.75) / math.max(demand.lane, 1e-3)
  local words = lanes / plan:word(demand.narrowest)
  plan.units = count_units(plan, ports, demand.products > 0 and 1
    or math.min(words, blocks / (demand.blocks + resident_blocks + 1)))
  if plan.units == 1 and demand.products == 0 and passing > 0 then
    plan.stripes = count_stripes(plan, (fpga.count_banks(target) - ports) / passing + 1,
      math.min(words, (blocks - resident_blocks) / demand.blocks))
  end

  local sharers = (plan.units + #target.dies - 1) // #target.dies
  plan.blocks = blocks / sharers - resident_blocks
  plan.offers.lanes = {1, 2, 4, 8, 16, 32, 64, 128}
  lanes = fpga.largest(plan.offers.lanes, math.min(lanes / sharers, plan:word(demand.narrowest)))
  plan.offers.lanes.first, plan.offers.lanes.second = lanes, math.max(lanes // 4, 1)
  local kilobytes = {2, 8, 16, 32, 64, 128, 256}
  kilobytes.first = fpga.largest(kilobytes,
    (demand.products > 0 and 0.1 or 0.35) * plan.blocks / math.max(demand.buffers, 1))
  kilobytes.second, plan.offers.kilobytes = fpga.largest(kilobytes, kilobytes.first // 4), kilobytes
  plan.products = demand.products
  plan.product_share = (0.97 - demand.lane * lanes) / math.max(demand.products, 1) / sharers
end

--- Brings the residents on the chip, gives a wide port to whatever is worth one, and a process
--- to each port that can have its own.
---@param plan whet.Plan
---@param arrays whet.Held[]
local function connect(plan, arrays)
  local s, bits = plan.s, plan.planner.target.port_bits
  local steps = {}
  local function add(primitive, ...) steps[#steps + 1] = table.pack(primitive, s, ...) end
  for _, held in ipairs(arrays) do
    local name = held.names[1]
    if held.home and held.is_temporary then
      add(s.place, held.storage, held.home)
    elseif held.home then
      add(s.stage, name, plan.unit, {memory = held.home == "uram" and "uram" or nil})
    end
    if not held.home and plan.stripes > 1 then
      add(s.port, name, "axi", {width = bits, stripes = plan.stripes})
    end
    if not held.home or not held.is_temporary and held.bytes > BLOCK_BYTES
      and 1000 * held.elements > plan.kernel.work then
      add(s.port, name, "axi", {width = bits}) -- refused after one with stripes
    end
  end
  for _, loop in ipairs(plan.unit and {plan.unit} or plan.regions) do add(s.dataflow, loop) end
  plan:try_each(steps)
end

---@param planner whet.Planner
function board.full(planner)
  local s = planner.s
  arrange.collapse_short(s, nests.read(s))
  products.isolate(s)
  arrange.interchange(planner, nests.read(s))
  -- A recurrence needs a nest of its own, in which many rows can take turns.
  local has_recurrence = nests.search(nests.read(s), function(node)
    return node.kind == "loop" and node.height == 1 and s:dependence(node.name) == "serial"
  end)
  arrange.fuse(planner, {
    "none", "aligned", reshapes = true,
    first = has_recurrence and "none" or "aligned", second = has_recurrence and "aligned" or "none",
  })

  local kernel = nests.read(s)
  local arrays = list_arrays(kernel)
  local resident_blocks = find_homes(planner, arrays, nests.search(kernel, function(node)
    return node.kind == "loop" and products.at(s, node)
  end) ~= nil)
  local plan = pipelines.plan(planner, kernel, arrays)
  allot(plan, arrays, resident_blocks)
  plan:schedule_kernel()
  connect(plan, arrays)
  if plan.unit then
    plan:attempt("there is one compute unit", function() s:replicate(plan.unit) end)
  end
end

return board
