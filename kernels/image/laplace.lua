-- A sharpening filter on 8-bit RGB pixels. The one-pixel border of dst keeps its contents.
local whet = require "whet"
local fpga = require("whet.recipes").fpga
local u8, loop = whet.u8, whet.loop

local k = whet.kernel "laplace"
local width, height = k:size("width", 7680), k:size("height", 4320)
local src = k:input("src", u8, {height, width, 3})
local dst = k:inout("dst", u8, {height, width, 3})

k:algorithm(function()
  for y in loop("y", 1, height - 1) do
    for x in loop("x", 1, width - 1) do
      for c in loop("c", 0, 3) do
        local function across(row) return row[x - 1][c] + row[x][c] + row[x + 1][c] end
        local box = across(src[y - 1]) + across(src[y]) + across(src[y + 1])
        -- Nine times the pixel less its eight neighbours.
        dst[y][x][c] = whet.clamp(10 * src[y][x][c] - box, 0, 255)
      end
    end
  end
end)

-- A few rows advance together, so each sum across a row serves three of them. Chunks start at the
-- border pixel, which makes them as aligned as the rows are.
local function tile(s, knob)
  local chunk, byte = s:split(s:collapse("x", "c"), {size = knob.bytes, shift = 3})
  local band, row = s:split("y", knob.rows)
  s:reorder(band, chunk, row, byte)
  s:unroll(row)
  s:vectorize(byte)
  return band, chunk
end

local processor_knobs = {
  bytes = {16, 32, 64}, rows = {1, 2, 3, 4, 6}, stream = {true, false}, ahead = {0, 8, 16},
}
local processor_guesses = {{bytes = 64, rows = 2}, {bytes = 32, rows = 4, stream = false}}

local function for_processor(s, knob)
  local band, chunk = tile(s, knob)
  if knob.ahead > 0 then s:prefetch(src, chunk, knob.ahead) end
  if knob.stream then s:stream(dst) end
  return band
end

k:schedule("cpu", {
  knobs = processor_knobs,
  start = processor_guesses,
  apply = function(s, knob) s:parallel(for_processor(s, knob)) end,
})

k:schedule("gpu", {
  knobs = function(target)
    if target.is_cpu then return processor_knobs end
    return {
      bytes = {4, 8, 16}, rows = {1, 2, 4, 6, 8}, across = {32, 64, 96, 160}, down = {1, 2, 4},
    }
  end,
  start = function(target)
    return target.is_cpu and processor_guesses or {bytes = 16, rows = 8, across = 32, down = 4}
  end,
  apply = function(s, knob, target)
    if target.is_cpu then return s:bind(for_processor(s, knob), "group.x") end
    local band, chunk = tile(s, knob)
    local span, across = s:split(chunk, knob.across)
    local slab, down = s:split(band, knob.down)
    s:reorder(slab, span, down, across)
    s:bind(slab, "group.y")
    s:bind(span, "group.x")
    s:bind(down, "item.y")
    s:bind(across, "item.x")
  end,
})

k:schedule("fpga", fpga.stencil {
  rows = "y", columns = {"x", "c"}, sources = {src}, results = {dst},
})

return k
