-- The language with nothing traced: Lua runs the algorithm itself, on integers. What this gives is
-- what a kernel means, so it is the oracle for the tracer.
local arguments = ...
local whet = {
  min = math.min,
  max = math.max,
  abs = math.abs,
  lt = function(a, b) return a < b end,
  le = function(a, b) return a <= b end,
  gt = function(a, b) return a > b end,
  ge = function(a, b) return a >= b end,
  eq = function(a, b) return a == b end,
  ne = function(a, b) return a ~= b end,
  all = function(a, b) return a and b end,
  any = function(a, b) return a or b end,
  none = function(a, b) return not (a or b) end,
  select = function(condition, a, b) return condition and a or b end,
  clamp = function(value, low, high) return math.min(math.max(value, low), high) end,
  cast = function(_, value) return value end,
  var = function(_, value) return {v = value} end,
}

--- `cells` is a list. A nil `offset` lies outside the array, where `outside` is read.
local function array(cells, shape, outside, given, offset)
  local function locate(subscript)
    if subscript == "v" then return 0 end
    local extent = shape[given + 1]
    return offset and subscript >= 0 and subscript < extent and offset * extent + subscript or nil
  end
  return setmetatable({cells = cells, shape = shape}, {
    __index = function(_, subscript)
      local at = locate(subscript)
      if given + 1 < #shape then return array(cells, shape, outside, given + 1, at) end
      return at and cells[at + 1] or outside
    end,
    __newindex = function(_, subscript, value) cells[locate(subscript) + 1] = value end,
  })
end

function whet.array(_, _, shape) return array({}, shape, nil, 0, 0) end
function whet.constant(_, _, values) return array(values, {#values}, nil, 0, 0) end
function whet.view(base, shape) return array(base.cells, shape, nil, 0, 0) end
function whet.padded(base, value) return array(base.cells, base.shape, value, 0, 0) end

function whet.loop(_, from, to)
  return function(_, last) return last + 1 < to and last + 1 or nil end, nil, from - 1
end

function whet.when(condition, body, otherwise)
  if condition then body() elseif otherwise then otherwise() end
end

function whet.repeat_while(condition, body)
  while condition() do body() end
end

local function argument(_, name, _, shape) return array(arguments[name], shape, nil, 0, 0) end

function whet.kernel()
  return {
    input = argument,
    output = argument,
    inout = argument,
    size = function(_, name) return arguments[name] end,
    scalar = function(_, _, _, value) return value end,
    algorithm = function(_, body) body() end,
  }
end

package.loaded.whet = whet
