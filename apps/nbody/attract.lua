-- One step of bodies under their own gravity. A body is x, y, z and its mass.
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "attract"
local n = k:size("n", 4096)
local dt, softening = k:scalar("dt", f32, 0.01), k:scalar("softening", f32, 0.01)
local bodies, moved = k:input("bodies", f32, {n, 4}), k:output("moved", f32, {n, 4})
local velocities = k:inout("velocities", f32, {n, 3})
k:flops(20 * n * n)

k:algorithm(function()
  for i in loop("i", 0, n) do
    local pull = {[0] = whet.var(f32, 0, "ax"), whet.var(f32, 0, "ay"), whet.var(f32, 0, "az")}
    for j in loop("j", 0, n) do
      local apart, square = {}, softening
      for axis = 0, 2 do
        apart[axis] = bodies[j][axis] - bodies[i][axis]
        square = square + apart[axis] * apart[axis]
      end
      local strength = bodies[j][3] / (square * whet.sqrt(square))
      for axis = 0, 2 do pull[axis].v = pull[axis].v + strength * apart[axis] end
    end
    for axis = 0, 2 do
      velocities[i][axis] = velocities[i][axis] + dt * pull[axis].v
      moved[i][axis] = bodies[i][axis] + dt * velocities[i][axis]
    end
    moved[i][3] = bodies[i][3]
  end
end)

-- A vector's lanes are bodies, which meet all the others together. Other devices get a schedule
-- that whet derives.
k:schedule("cpu", {
  knobs = {vectors = {2, 1, 4}},
  apply = function(s, knob, target)
    local lanes = target.vector_bytes // 4
    local block, body = s:split("i", lanes * knob.vectors)
    local vector, lane = s:split(body, lanes)
    s:reorder(block, "j", vector, lane)
    s:unroll(vector)
    s:vectorize(lane)
    s:parallel(block)
  end,
})

return k
