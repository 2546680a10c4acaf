-- The language: most of it is written in C, and annotated in meta.lua.

---@class whet
local whet = require "whet.core"

--- `value`, held between `low` and `high`.
---@param value whet.Number
---@param low whet.Number
---@param high whet.Number
---@return whet.Number
function whet.clamp(value, low, high)
  return whet.min(whet.max(value, low), high)
end

--- A shape as Fortran's `dimension` means it: column-major, and counted from 1 unless a dimension
--- is a range `{first, last}`.
---@param ... whet.Dimension
---@return whet.Shape
function whet.dimension(...)
  local shape = {order = "column", from = 1, ...}
  for i = 1, select("#", ...) do
    if shape[i] == nil then error("dimension " .. i .. " is nil; give an extent or a range", 2) end
  end
  return shape
end

return whet
