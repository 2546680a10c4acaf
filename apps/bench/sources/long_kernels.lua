-- Kernels of any length, in several forms. The benchmark sets `form` and `count` above this line.
-- luacheck: read globals form count
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "long_kernel"
local n = k:size("n", 64)
local x = k:input("x", f32, {count + 1, n})
local y = k:inout("y", f32, {count + 1, n})

local forms = {}

function forms.stores()
  for i in loop("i", 0, n) do
    for row = 1, count do y[row][i] = x[row][i] * row + x[row - 1][i] end
  end
end

function forms.interleaved()
  local all = whet.view(y, {n * (count + 1)})
  for i in loop("i", 0, n) do
    for row = 1, count do all[i * (count + 1) + row] = x[row][i] end
  end
end

function forms.variables()
  for i in loop("i", 0, n) do
    local last = whet.var(f32, x[0][i])
    for row = 1, count // 2 do last = whet.var(f32, last.v * last.v + x[row][i]) end
    y[0][i] = last.v
  end
end

function forms.exchanges()
  for i in loop("i", 0, n) do
    local held = {}
    for row = 1, count // 3 do held[row] = y[row][i] end
    for row = 1, #held do y[row][i] = held[#held + 1 - row] end
  end
end

function forms.conditions()
  for i in loop("i", 0, n) do
    for row = 1, count // 2 do
      whet.when(whet.lt(x[row][i], 0.5), function() y[row][i] = x[row - 1][i] end)
    end
  end
end

function forms.loops()
  for i in loop("i", 0, n) do
    for row = 1, count // 2 do
      for j in loop("j" .. row, 0, 2) do y[row][i] = y[row][i] + x[row - j][i] end
    end
  end
end

function forms.unrolled()
  for i in loop("i", 0, n) do
    for row in loop("row", 1, count + 1) do y[row][i] = x[row][i] * 2 + x[row - 1][i] end
  end
end

function forms.distributed()
  for i in loop("i", 0, n) do
    local held = {}
    for row = 1, count // 2 do held[row] = whet.var(f32, x[row][i]) end
    for _ in loop("j", 0, 4) do
      for row = 1, #held do y[row][i] = y[row][i] * held[row].v end
    end
  end
end

function forms.packed()
  for i in loop("i", 0, n) do
    for row = 1, count // 2 do y[row][i] = x[row][i] * row end
  end
end

k:algorithm(forms[form])

local schedules = {}

function schedules.cpu(s)
  s:vectorize((select(2, s:split("i", 4))))
end

function schedules.gpu(s)
  local group, item = s:split("i", 32)
  s:bind(group, "group.x")
  s:bind(item, "item.x")
end

function schedules.fpga(s)
  s:pipeline("i", false)
end

for family, schedule in pairs(schedules) do
  k:schedule(family, {apply = function(s)
    -- On a device each variable would become a parameter, of which there can be only a few.
    if form == "distributed" and family ~= "gpu" then s:fission("i", "j") end
    if form == "packed" then s:stage(x, nil, {layout = {"i"}}) end
    schedule(s)
    if form == "unrolled" then s:unroll("row") end
  end})
end

return k
