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

return whet
