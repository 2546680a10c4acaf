-- Automatic schedules for an FPGA: what is settled for the whole kernel. That is the compute units,
-- the share of a die that each nest gets, the arrays that stay on the chip, and the ports.
local arrange = require "whet.automatic.arrange"
local fpga = require "whet.recipes.fpga"
local nests = require "whet.automatic.nests"
local pipelines = require "whet.automatic.pipelines"
local products = require "whet.automatic.products"

local board = {}

local BLOCK_BYTES, ULTRA_BYTES = 2048, 4096 * 8
local BLOCKS_FOR_A_PORT = 45 -- of RAM, for its bursts and its stream, when it is 512 bits wide
local OFTEN = 16 -- accesses to each element, from which a large array is worth the UltraRAM

--- An array that takes a port, or would if it were large.
---@class whet.Held
---@field storage string
---@field names string[] its own, and those of its views
---@field type whet.Type
---@field bytes number
---@field reuse number accesses for each element
---@field is_temporary boolean
---@field home? "bram"|"uram" if all of it stays on the chip

---@param kernel whet.Nest
---@return whet.Held[] arrays the most often used first
local function list_arrays(kernel)
  local arrays, by_storage, listed = {}, {}, {}
  for _, use in ipairs(kernel.uses) do
    local access = use.access
    if not access.is_constant and (access.rank > 0 or not access.is_temporary) then
      local held = by_storage[access.storage]
      if not held then
        held = {
          storage = access.storage, names = {}, type = access.type, bytes = nests.bytes(access),
          reuse = 0, is_temporary = access.is_temporary, number = #arrays + 1,
        }
        arrays[held.number], by_storage[access.storage] = held, held
      end
      if not listed[access.array] then held.names[#held.names + 1] = access.array end
      listed[access.array] = true
      held.reuse = held.reuse + use.times / math.max(access.elements or 1, 1)
    end
  end
  table.sort(arrays, function(first, second)
    if first.reuse ~= second.reuse then return first.reuse > second.reuse end
    return first.number < second.number
  end)
  return arrays
end

---@param target whet.Target
---@param resource string
---@return integer
local function least(target, resource)
  local amount = math.huge
  for _, die in ipairs(target.dies) do amount = math.min(amount, die[resource]) end
  return amount
end

---@param target whet.Target
---@return number
local function port_blocks(target)
  return BLOCKS_FOR_A_PORT * target.port_bits / 512
end

--- A kernel that is one loop of independent iterations can be cut into units.
---@param planner whet.Planner
---@param kernel whet.Nest
---@param arrays whet.Held[]
---@param has_product boolean
---@return integer? units
local function count_units(planner, kernel, arrays, has_product)
  local target, loop = planner.target, kernel.body[1]
  if #kernel.body > 1 or not loop or loop.kind ~= "loop" or not loop.extent
    or target.vendor ~= "amd" or planner.s:dependence(loop.name) ~= "none"
    or not nests.is_rectangular(loop) then return end
  local ports = 0
  for _, held in ipairs(arrays) do ports = ports + (held.is_temporary and 0 or 1) end
  local offer = fpga.knobs(target, math.max(ports, 1), {}).units
  local on_a_die = has_product and 1
    or math.max(least(target, "bram18k") // (2 * ports * port_blocks(target)), 1)
  offer.first = fpga.largest(offer, math.min(on_a_die * #target.dies, loop.work // 10000))
  offer.second = fpga.largest(offer, #target.dies)
  local units = #offer > 1 and planner:choose("units", offer) or 1
  return units > 1 and units or nil
end

--- Small arrays stay in block RAM, and large ones that are used often in UltraRAM.
---@param planner whet.Planner
---@param arrays whet.Held[]
---@param sharers integer units on a die
---@param has_product boolean whose tiles make good use of a port
local function find_homes(planner, arrays, sharers, has_product)
  local block = least(planner.target, "bram18k") * BLOCK_BYTES / 4 / sharers
  local ultra = least(planner.target, "uram") * ULTRA_BYTES / sharers
  for _, held in ipairs(arrays) do
    local words = held.bytes / held.type.bytes * 8 -- an element has a word of UltraRAM to itself
    if held.bytes <= block / 2 and (held.is_temporary or #held.names == 1) then
      held.home, block = "bram", block - held.bytes
    elseif words <= ultra and held.reuse >= OFTEN and #held.names == 1 and not has_product
      and planner:choose("resident", {true, false, first = true, second = false}) then
      held.home, ultra = "uram", ultra - words
    end
  end
end

--- Arrays that pass through the chip may each be spread over several banks.
---@param planner whet.Planner
---@param arrays whet.Held[]
---@param units integer
---@param sharers integer
---@return integer
local function count_stripes(planner, arrays, units, sharers)
  local target, passing, others = planner.target, 0, 0
  for _, held in ipairs(arrays) do
    if not held.home then passing = passing + 1 elseif not held.is_temporary then
      others = others + 1
    end
  end
  local most = (#fpga.banks(target) - others) // math.max(passing, 1)
  if units > 1 or passing == 0 or most < 2 or target.vendor ~= "amd" then return 1 end
  local offer = {}
  for stripes = 1, math.min(most, 8) do
    if stripes & (stripes - 1) == 0 then offer[#offer + 1] = stripes end
  end
  local room = least(target, "bram18k") / sharers / port_blocks(target)
  offer.first, offer.second = fpga.largest(offer, (0.6 * room - others / 4) / passing), 1
  return planner:choose("stripes", offer)
end

---@param planner whet.Planner
---@param plan whet.Plan
---@param arrays whet.Held[]
local function connect(planner, plan, arrays)
  local s, target = planner.s, planner.target
  local banks, next_bank = fpga.banks(target), 0
  for _, held in ipairs(arrays) do
    local name = held.names[1]
    if held.home and not held.is_temporary and (held.reuse > 1 or plan.is_spread[held.storage]) then
      plan:try(s.stage, s, name, plan.unit, {memory = held.home == "uram" and "uram" or nil})
    elseif held.home and held.is_temporary then
      plan:try(s.place, s, held.storage, held.home == "uram" and "uram" or "local")
    end
    if held.home ~= "bram" and not (held.home and held.is_temporary) then
      local stripes = {}
      for i = 1, held.home and 0 or plan.stripes do
        stripes[i], next_bank = banks[next_bank % #banks + 1], next_bank + 1
      end
      if not (#stripes > 1
        and plan:try(s.port, s, name, "axi", {width = target.port_bits, bank = stripes})) then
        plan:try(s.port, s, name, "axi", {width = target.port_bits})
      end
    end
  end
end

---@param planner whet.Planner
function board.full(planner)
  local s, target = planner.s, planner.target
  arrange.collapse_short(s, nests.read(s))
  products.isolate(s)
  arrange.interchange(planner, nests.read(s))
  local kernel = nests.read(s)
  local arrays = list_arrays(kernel)
  local has_product = nests.search(kernel, function(node)
    return node.kind == "loop" and products.at(s, node)
  end) ~= nil
  local units = count_units(planner, kernel, arrays, has_product)
  local sharers = ((units or 1) + #target.dies - 1) // #target.dies
  find_homes(planner, arrays, sharers, has_product)

  local plan = pipelines.plan(planner, kernel, arrays, {
    units = units, sharers = sharers, blocks = least(target, "bram18k") // sharers,
    stripes = has_product and 1 or count_stripes(planner, arrays, units or 1, sharers),
  })
  plan:schedule_kernel()
  connect(planner, plan, arrays)
  for _, loop in ipairs(plan.unit and {plan.unit} or plan.regions) do
    plan:try(s.dataflow, s, loop)
  end
  if plan.unit then plan:try(s.replicate, s, plan.unit) end
end

return board
