-- The schedule of a family for which the kernel gives none. A family's scheduler asks for each knob
-- where it needs one, so the space is found by running it.
local nests = require "whet.automatic.nests"

--- What a scheduler works with.
---@class whet.Planner
---@field s whet.Schedule
---@field target whet.Target
---@field value fun(name: string, offer: whet.Offer): any
local Planner = {}
Planner.__index = Planner

--- A knob's values, with the guesses at the best.
---@class whet.Offer
---@field [integer] whet.KnobValue
---@field first whet.KnobValue
---@field second? whet.KnobValue
---@field reshapes? boolean other values may lead to other knobs

---@param name string
---@param offer whet.Offer
---@return any
function Planner:choose(name, offer)
  return self.value(name, offer)
end

--- Takes the steps if the primitives allow them all, and otherwise notes what was not done.
---@param what string
---@param steps function
---@return boolean
function Planner:attempt(what, steps)
  local done, message = self.s:try(steps)
  if not done then
    local cause = message:gsub("[^%s:]+:%d+: ", ""):gsub(";[^\n]*", ""):gsub("\n%s*", ": ")
    self.s:note(("%s: %s"):format(what, cause))
  end
  return done
end

---@param target whet.Target
---@return string
local function scheduler_for(target)
  return target.family == "fpga" and "board" or target.is_cpu and "processor" or "device"
end

---@param s whet.Schedule
---@param target whet.Target
---@param level string
---@param value fun(name: string, offer: whet.Offer): any
local function derive(s, target, level, value)
  if level == "plain" then return s:note("the plain loops") end
  local steps = require("whet.automatic." .. scheduler_for(target))[level]
  if not steps then s:reject(("there is no level '%s' for this target"):format(level)) end
  steps(setmetatable({s = s, target = target, value = value}, Planner))
end

-- Accesses past which the plain loops take too long to be worth a run, unless nothing else works.
local MOST_PLAIN_WORK = {processor = 1e9, device = 1e6, board = math.huge}

---@param algorithm_knobs whet.Choice
---@return whet.Definition
return function(algorithm_knobs)
  local offers, level = {}, nil

  ---@param name string
  ---@param sizes whet.Sizes
  ---@return string
  local function unclaimed(name, sizes)
    while rawget(sizes, name) or rawget(algorithm_knobs, name) ~= nil do name = name .. "_" end
    return name
  end

  ---@return boolean whether the first guess can be lowered
  local function find_offers(s, target, sizes)
    local trials, is_sound = {{}}, false
    for number, given in ipairs(trials) do
      s:try(function()
        derive(s, target, "full", function(name, offer)
          name = unclaimed(name, sizes)
          for _, value in ipairs(offer.reshapes and not offers[name] and offer or {}) do
            local trial = {}
            for other, chosen in pairs(given) do trial[other] = chosen end
            trial[name] = value
            if value ~= offer.first then trials[#trials + 1] = trial end
          end
          offers[name] = offers[name] or offer
          if given[name] == nil then return offers[name].first end
          return given[name]
        end)
        if number == 1 then is_sound = s:try(s.check, s) end
        s:reject("only a survey")
      end)
    end
    return is_sound
  end

  local function survey(s, target, sizes)
    local scheduler, levels = scheduler_for(target), {"full", first = "full"}
    if scheduler == "device" then levels[2] = "simple" end
    if not find_offers(s, target, sizes) or nests.read(s).work <= MOST_PLAIN_WORK[scheduler] then
      levels[#levels + 1] = "plain"
    end
    level = unclaimed("level", sizes)
    offers[level] = levels
  end

  local function knobs()
    local lists, constraints = {}, {}
    for name, offer in pairs(offers) do
      lists[name] = {table.unpack(offer)}
      if name ~= level then
        local function matters(chosen, value) return chosen == "full" or value == offer.first end
        constraints[#constraints + 1] = {level, name, matters}
      end
    end
    return lists, constraints
  end

  local function start()
    local function guess(changed, value)
      local choice = {}
      for name, offer in pairs(offers) do choice[name] = offer.first end
      choice[changed] = value
      return choice
    end
    local guesses = {}
    for i, each in ipairs(offers[level]) do guesses[i] = guess(level, each) end
    for name, offer in pairs(offers) do
      if offer.second ~= nil then guesses[#guesses + 1] = guess(name, offer.second) end
    end
    return guesses
  end

  local function apply(s, knob, target, sizes)
    derive(s, target, knob[unclaimed("level", sizes)], function(name, offer)
      local value = rawget(knob, unclaimed(name, sizes))
      if value == nil then return offer.first end
      return value
    end)
  end

  return {survey = survey, knobs = knobs, start = start, apply = apply}
end
