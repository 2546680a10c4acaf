-- One step of the heat equation. `before` has a border of one cell around the cells of `after`.
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local k = whet.kernel "diffuse"
local rows, columns = k:size("rows", 1024), k:size("columns", 1024)
local before = k:input("before", f32, {rows + 2, columns + 2, from = -1})
local after = k:output("after", f32, {rows, columns})
k:flops(5 * rows * columns)

k:algorithm(function()
  for i in loop("i", 0, rows) do
    for j in loop("j", 0, columns) do
      local around = before[i - 1][j] + before[i + 1][j] + before[i][j - 1] + before[i][j + 1]
      after[i][j] = 0.2 * (before[i][j] + around)
    end
  end
end)

return k
