-- The copy that sets a roofline's slope. Each first guess is one way to make it; the best counts.
local whet = require "whet"

local k = whet.kernel "copy"
local n = k:size("n", 1 << 20)
local x, y = k:input("x", whet.f32, {n}), k:output("y", whet.f32, {n})

k:algorithm(function()
  for i in whet.loop("i", 0, n) do y[i] = x[i] end
end)

k:schedule("cpu", {
  knobs = {way = {"shared", "streamed", "alone"}},
  start = function(target, sizes)
    local ways = {{way = "shared"}}
    if 8 * sizes.n > target.l2_bytes then
      ways[2] = {way = "streamed"}
    elseif target.threads > 1 then
      ways[2] = {way = "alone"} -- starting threads may take longer than the copy
    end
    return ways
  end,
  apply = function(s, knob, target)
    local block, rest = s:split("i", 4 * target.lanes(whet.f32))
    local vector, lane = s:split(rest, target.lanes(whet.f32))
    s:unroll(vector)
    s:vectorize(lane)
    if knob.way == "streamed" then s:stream(y) end
    if knob.way ~= "alone" then s:parallel(block) end
  end,
})

k:schedule("gpu", {
  knobs = {pieces = {1, 4}},
  start = function(target) return {{pieces = 4}, not target.is_cpu and {pieces = 1} or nil} end,
  apply = function(s, knob, target)
    local lanes, items = target.lanes(whet.f32), math.min(256, target.group_size)
    local group, rest = s:split("i", knob.pieces * items * lanes)
    local piece, row = s:split(rest, items * lanes)
    local item, lane = s:split(row, lanes)
    s:reorder(group, item, piece, lane)
    s:unroll(piece)
    s:vectorize(lane)
    s:bind(group, "group.x")
    s:bind(item, "item.x")
  end,
})

return k
