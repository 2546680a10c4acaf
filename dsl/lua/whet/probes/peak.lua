-- The multiply-adds that set a roofline's height: independent chains that stay in registers.
local whet = require "whet"

local STEPS = 8192

return function(type)
  local k = whet.kernel("peak_" .. type.name)
  local n = k:size("n", 3072)
  local factor = k:scalar("factor", type, 1e-6)
  local x, y = k:input("x", type, {n}), k:output("y", type, {n})
  k:flops(2 * STEPS * n)

  -- Every chain converges on the same value within a few steps, so the reference needs no more.
  k:knobs{steps = {4, STEPS}}
  k:algorithm(function(knob)
    for i in whet.loop("i", 0, n) do
      local sum = whet.var(type, x[i], "sum")
      for _ in whet.loop("step", 0, knob.steps) do sum.v = sum.v * factor + factor end
      y[i] = sum.v
    end
  end)

  -- `chains` vectors advance together, enough to hide the latency of every unit.
  local function interleave(s, loop, chains, lanes)
    local block, rest = s:split(loop, chains * lanes)
    local chain, lane = s:split(rest, lanes)
    s:reorder(block, "step", chain, lane)
    s:unroll(chain)
    s:vectorize(lane)
    return block
  end

  k:schedule("cpu", {
    start = {steps = STEPS},
    apply = function(s, _, target)
      s:parallel(interleave(s, "i", target.registers * 3 // 4, target.lanes(type)))
    end,
  })

  k:schedule("gpu", {
    start = {steps = STEPS},
    apply = function(s, _, target)
      local chains, lanes, items = 8, 1, math.min(256, target.group_size)
      if target.is_cpu then chains, lanes, items = 12, target.lanes(type), 1 end
      local group, item = s:split(interleave(s, "i", chains, lanes), items)
      if not target.is_cpu then s:unroll("step", 16) end
      s:bind(group, "group.x")
      s:bind(item, "item.x")
    end,
  })

  return k
end
