-- BigDFT's one-dimensional passes: each filters the lines of x, and writes them to y transposed.
local whet = require "whet"
local filters = require "bigdft.filters"
local schedules = require "bigdft.pass_schedules"
local f64, loop = whet.f64, whet.loop

-- A bank of several filters splits a line into as many bands, each that much coarser.
local banks = {magic = {[0] = filters.magic}, wavelet = {[0] = filters.low_pass, filters.high_pass}}

---@param name string
---@param filter "magic"|"wavelet"
---@param boundary "periodic"|"grow"|"shrink" A free end grows by the filter's reach, or loses it.
---@param direction "forward"|"adjoint" Forward splits a line into bands; the adjoint joins them.
---@return whet.Kernel
return function(name, filter, boundary, direction)
  local f = banks[filter]
  local bands, first, last = #f + 1, f[0].first, f[0].last
  local reach = (last - first + 1) // bands - 1
  local shift = ({
    forward = {periodic = 0, grow = -last, shrink = -first},
    adjoint = {periodic = 0, grow = first, shrink = last},
  })[direction][boundary]

  local k = whet.kernel(name)
  local n, ndat = k:size("n", 124 // bands), k:size("ndat", 17160)
  local inputs = boundary == "shrink" and n + reach or n -- points in a band
  local outputs = boundary == "grow" and n + reach or n
  local x = k:input("x", f64, {ndat, bands * inputs})
  local y = k:output("y", f64, {bands * outputs, ndat})
  k:flops(32 * bands * outputs * ndat)

  local joins = direction == "adjoint" and bands > 1
  local source = joins and whet.view(x, {ndat, bands, inputs}, "bands") or x
  local extended = boundary == "grow" and whet.padded(source, 0) or source
  local function at(line, i) return line[boundary == "periodic" and i % line.shape[1] or i] end

  local function forward(j, i, band)
    local sum = 0
    for l = first, last do sum = sum + f[band][l] * at(extended[j], bands * i + shift + l) end
    y[band * outputs + i][j] = sum
  end

  local function adjoint(j, i, phase)
    local sum = 0
    for band = 0, bands - 1 do
      local line = joins and extended[j][band] or extended[j]
      for l = last, first, -1 do
        local offset = phase + shift - l
        if offset % bands == 0 then sum = sum + f[band][l] * at(line, i + offset // bands) end
      end
    end
    y[bands * i + phase][j] = sum
  end

  k:algorithm(function()
    local point = direction == "forward" and forward or adjoint
    for j in loop("j", 0, ndat) do
      for i in loop("i", 0, outputs) do
        for part = 0, bands - 1 do point(j, i, part) end
      end
    end
  end)

  local pass = {
    source = source.name, bands = bands, reach = reach,
    points = function(sizes) return boundary == "grow" and sizes.n + reach or sizes.n end,
  }
  for family, schedule in pairs(schedules) do k:schedule(family, schedule(pass)) end
  return k
end
