-- Schedules for FPGAs. Each cuts the work into compute units that stream wide words to and from
-- their own memory channels.

local ceiling = require("whet.recipes.tiles").ceiling
local even_tile = require("whet.recipes.tiles").even

local fpga = {}

---@param values integer[]
---@param test fun(value: integer): boolean
---@return integer[] kept Those that pass, or else the first.
local function only(values, test)
  local kept = {}
  for _, value in ipairs(values) do
    if test(value) then kept[#kept + 1] = value end
  end
  return #kept > 0 and kept or {values[1]}
end

---@param values integer[] In rising order.
---@param limit number
---@return integer
function fpga.largest(values, limit)
  local kept = only(values, function(value) return value <= limit end)
  return kept[#kept]
end

---@param target whet.Target
---@param kind? string of memory; by default, that which the board lists first
---@return integer
function fpga.count_banks(target, kind)
  local count = 0
  for _, bank in ipairs(target.banks) do
    if bank.kind == (kind or target.banks[1].kind) then count = count + 1 end
  end
  return count
end

---@class whet.Wiring
---@field units integer
---@field dies integer that they are spread over
---@field bits integer of a port
---@field stripes integer banks for each port
---@field memory string their kind

--- Adds the knobs of `fpga.connect`, and the clock, to a schedule's own.
---@param target whet.Target
---@param ports integer that one unit has
---@param knobs whet.Knobs
---@param constraints? function[]
---@return whet.Knobs, function[]
function fpga.knobs(target, ports, knobs, constraints)
  local dies, banks, is_amd = #target.dies, fpga.count_banks(target), target.vendor == "amd"
  local most = is_amd and math.max(banks // ports, 2 * dies) or 1
  knobs.units = only({1, 2, 3, 4, 6, 8, 9, 12, 15, 16}, function(units) return units <= most end)
  knobs.dies = {dies, 1}
  knobs.bits = only({target.port_bits, target.port_bits // 2}, function(bits) return bits >= 64 end)
  knobs.stripes = only({1, 2, 4}, function(stripes) return is_amd and stripes * ports <= banks end)
  knobs.memory = {target.banks[1].kind, target.banks[#target.banks].kind}
  -- Never above the board's, which only a vendor's tool could vouch for.
  local clock = math.tointeger(target.clock_mhz)
  knobs.clock = clock and {clock, math.max(clock * 5 // 6, math.min(clock, 100))}

  constraints = constraints or {}
  constraints[#constraints + 1] = {"units", "dies", function(units, used)
    return units > 1 or used == dies -- one unit lies on one die anyway
  end}
  constraints[#constraints + 1] = function(units, stripes, memory)
    local count = fpga.count_banks(target, memory)
    return units * stripes * ports <= count or stripes == 1 and (count == banks or units <= dies)
  end
  return knobs, constraints
end

--- Gives each array a port.
---@param s whet.Schedule
---@param arrays whet.Data[] arguments that have been staged
---@param knob whet.Wiring
function fpga.ports(s, arrays, knob)
  for _, array in ipairs(arrays) do
    s:port(array, "axi", {width = knob.bits, stripes = knob.stripes, bank = knob.memory})
  end
end

--- Makes `loop` the compute units, each with ports that processes of their own serve. Call it last.
---@param s whet.Schedule
---@param loop whet.Loop the outer loop of `s:split(..., {parts = knob.units})`
---@param arrays whet.Data[] arguments that have been staged
---@param knob whet.Wiring
function fpga.connect(s, loop, arrays, knob)
  s:dataflow(loop)
  s:replicate(loop, {dies = knob.dies})
  fpga.ports(s, arrays, knob)
end

--- How many multipliers, each with an adder, the smallest die has room for.
---@param target whet.Target
---@param element whet.Type
---@return integer
function fpga.multipliers(target, element)
  local is_double, most = element.bytes == 8, math.huge
  local dsp, lut = is_double and 11 or 5, is_double and 1100 or 560
  if target.vendor == "altera" then dsp, lut = is_double and 4 or 1, is_double and 2000 or 300 end
  for _, die in ipairs(target.dies) do most = math.min(most, die.dsp // dsp, die.lut // lut) end
  return most
end

--- A tile of the result stays on the chip while blocks of both operands pass. A grid of
--- `rows` by `columns` multipliers sweeps the tile once for each term, so no adder waits for its
--- own last sum.
---@param s whet.Schedule
---@param p whet.Product
---@param knob {rows: integer, columns: integer, height: integer, width: integer, depth: integer}
---@param shape {m: integer, n: integer, k: integer, word: integer, units?: integer}
---@return {unit?: whet.Loop, band: whet.Loop, tile: whet.Loop, block: whet.Loop, rest?: whet.Loop}
function fpga.tile_product(s, p, knob, shape)
  local height = even_tile(shape.m, knob.height, knob.rows, shape.units or 1)
  local width = even_tile(shape.n, knob.width, math.max(knob.columns, shape.word), 1)
  local unit, band, in_band = nil, s:split(p.rows, height)
  if shape.units then unit, band = s:split(band, {parts = shape.units}) end
  local tile, in_tile = s:split(p.columns, width)
  s:reorder(band, tile, in_band, in_tile)
  local _, _, rest = s:try(s.fission, s, in_band, p.terms, {after = true})
  local strip, row = s:split(in_band, knob.rows)
  local panel, column = s:split(in_tile, knob.columns)
  local block, term = s:split(p.terms, even_tile(shape.k, knob.depth, shape.word, 1))
  s:reorder(block, term, strip, panel, row, column)
  s:pipeline(panel)
  return {
    unit = unit, band = band, tile = tile, block = block, rest = rest, row = row, column = column,
  }
end

--- The `fpga` schedule of a product.
---@param p whet.Product
---@return table definition
function fpga.product(p)
  local sides = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32}
  return {
    knobs = function(target)
      local room = fpga.multipliers(target, p.result.type)
      return fpga.knobs(target, 3, {
        rows = sides, columns = {4, 8, 16, 32}, height = {32, 64, 128, 192, 384},
        width = {64, 128, 256, 512}, depth = {16, 64}, buffers = {2, 1},
      }, {
        function(rows, columns, units, dies)
          return rows * columns * ceiling(units, dies) <= 1.2 * room and (rows <= 4 or columns > 4)
        end,
        function(rows, columns, height, width) return height * width >= 16 * rows * columns end,
      })
    end,
    start = function(target)
      local multipliers = fpga.multipliers(target, p.result.type)
      local columns = fpga.largest({4, 8, 16, 32}, multipliers / 8)
      local rows = fpga.largest(sides, multipliers // columns)
      local small = target.dies[1].bram18k < 500
      return {
        units = #target.dies, rows = rows, columns = columns, height = small and 64 or 192,
        width = small and 128 or 256, depth = 16,
      }
    end,
    apply = function(s, knob, _, sizes)
      local m, n, k = p.extents(sizes)
      local word = math.max(knob.stripes * knob.bits // (8 * p.result.type.bytes), 1)
      local loops =
        fpga.tile_product(s, p, knob, {m = m, n = n, k = k, word = word, units = knob.units})
      s:stage(p.result, loops.tile)
      s:stage(p.left, loops.block, {buffers = knob.buffers})
      s:stage(p.right, loops.block, {buffers = knob.buffers})
      fpga.connect(s, loops.unit, {p.left, p.right, p.result}, knob)
    end,
  }
end

---@class whet.Stencil
---@field rows string the outer loop
---@field columns string[] the loops inside it, which together sweep a row in the order of memory
---@field sources whet.Array[] read near the point
---@field results whet.Array[] written at the point

--- Each element is read once: a window of registers moves along the row a word at a time, and line
--- buffers give it the rows above.
---@param p whet.Stencil
---@return table definition
function fpga.stencil(p)
  local arrays = table.move(p.results, 1, #p.results, #p.sources + 1, {table.unpack(p.sources)})
  local bits = 8 * p.sources[1].type.bytes
  return {
    knobs = function(target)
      local knobs, constraints = fpga.knobs(target, #arrays, {})
      knobs.bits = only({bits, 32, 64, 128, 256, 512, 1024}, function(width)
        return width >= bits and width <= target.port_bits
      end)
      return knobs, constraints
    end,
    start = function(target)
      local units = fpga.knobs(target, #arrays, {}).units
      units = fpga.largest(units, fpga.count_banks(target) // #arrays)
      return {units = units, bits = target.port_bits}
    end,
    apply = function(s, knob)
      local columns = #p.columns > 1 and s:collapse(p.columns) or p.columns[1]
      local word = s:split(columns, knob.stripes * knob.bits // bits)
      local unit, row = s:split(p.rows, {parts = knob.units})
      for _, result in ipairs(p.results) do s:stage(result, word) end
      for _, source in ipairs(p.sources) do s:stage(source, word, {slide = row}) end
      s:pipeline(word)
      fpga.connect(s, unit, arrays, knob)
    end,
  }
end

---@class whet.Filter
---@field lines string the outer loop, over lines that are filtered apart
---@field points string the loop along a line
---@field source whet.Array|string
---@field result whet.Array|string in either orientation
---@field element whet.Type
---@field taps integer multiplications for one iteration of `points`

--- A block of whole lines comes on the chip while the last is filtered and the one before leaves.
--- `lanes` lines pass through windows of registers side by side, a point in each cycle.
---@param s whet.Schedule
---@param p whet.Filter
---@param knob {lines: integer, lanes: integer, buffers: integer, units?: integer}
---@return whet.Loop outermost over the units, or else the blocks
function fpga.filter_lines(s, p, knob)
  local unit, block, line = nil, s:split(p.lines, knob.lines)
  if knob.units then unit, block = s:split(block, {parts = knob.units}) end
  local group, lane = s:split(line, knob.lanes)
  s:reorder(group, p.points, lane)
  local lines = s:stage(p.source, block, {halo = false, buffers = knob.buffers})
  s:stage(p.result, block, {buffers = knob.buffers})
  s:stage(lines, p.points, {slide = true})
  s:pipeline(p.points)
  return unit or block
end

--- The `fpga` schedule of a filter.
---@param p whet.Filter
---@return table definition
function fpga.filter(p)
  local widths = {1, 2, 3, 4, 6, 8, 12, 16}
  local function room(target) return fpga.multipliers(target, p.element) / p.taps end
  return {
    knobs = function(target)
      return fpga.knobs(target, 2, {lanes = widths, lines = {16, 48, 96, 192}, buffers = {2, 1}}, {
        function(lanes, lines) return lines % lanes == 0 end,
        function(lanes, units, dies)
          return lanes * units == 1 or lanes * ceiling(units, dies) <= 1.2 * room(target)
        end,
      })
    end,
    start = function(target)
      local lanes = fpga.largest({1, 2, 4, 8}, room(target))
      return {units = #target.dies, lanes = lanes, lines = lanes > 2 and 48 or 16}
    end,
    apply = function(s, knob)
      fpga.connect(s, fpga.filter_lines(s, p, knob), {p.source, p.result}, knob)
    end,
  }
end

return fpga
