-- Sizes of tiles.
local tiles = {}

---@param dividend integer
---@param divisor integer
---@return integer
function tiles.ceiling(dividend, divisor)
  return (dividend + divisor - 1) // divisor
end

--- A tile of at most about `wish` and a multiple of `step`, such that the tiles are nearly equal
--- and come in multiples of `count`.
---@param extent integer
---@param wish integer
---@param step integer
---@param count integer
---@return integer
function tiles.even(extent, wish, step, count)
  extent = math.max(extent, 1)
  local parts = tiles.ceiling(tiles.ceiling(extent, wish), count) * count
  return tiles.ceiling(tiles.ceiling(extent, parts), step) * step
end

return tiles
