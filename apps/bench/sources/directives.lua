-- The knobs of the calibration kernels, named as the columns of the table of Vitis results are, and
-- the directives that they stand for.
local directives = {}

---@param ... string[] for each nest, the loops that may carry its directives
---@return table<string, (integer|string)[]>
function directives.knobs(...)
  local knobs = {partition = {1, 2, 4, 8, 16}}
  for nest, loops in ipairs({...}) do
    knobs["n" .. nest .. "_loop"] = {"none", table.unpack(loops)}
    knobs["n" .. nest .. "_pipeline"] = {0, 1}
    knobs["n" .. nest .. "_unroll"] = {1, 2, 3, 4, 8, 16, 32, 64}
  end
  return knobs
end

---@param nest string "n1" or "n2", which is also the scope of its loops
function directives.apply(s, knob, nest)
  if knob[nest .. "_loop"] == "none" then return end
  local loop = nest .. "." .. knob[nest .. "_loop"]
  if knob[nest .. "_pipeline"] == 1 then s:pipeline(loop) end
  s:unroll(loop, knob[nest .. "_unroll"])
end

---@param arrays string[]
function directives.partition(s, knob, dim, arrays)
  for _, array in ipairs(arrays) do
    s:partition(array, {dim = dim, kind = "cyclic", factor = knob.partition})
  end
end

--- A loop that copies in or out is always pipelined, and unrolled by the partitioning.
function directives.copy(s, knob, loop)
  s:pipeline(loop)
  s:unroll(loop, knob.partition)
end

---@param arrays string[]
function directives.ram_ports(s, arrays)
  for _, array in ipairs(arrays) do s:port(array, "ram") end
end

return directives
