-- Every operator and conversion on every type, at the ends of their ranges, under names that
-- Fortran has a claim on or cannot tell apart.
local whet = require "whet"
local cast, f32, f64, i64 = whet.cast, whet.f32, whet.f64, whet.i64

local edges = {1, 2, 7, -3, 127, 128, 255, 40000, -32768, 0x7fffffff, 0x80000001, 0xfffffffe,
               math.maxinteger, math.mininteger + 1, 1 << 62 | 5, -(1 << 40) - 9}
local fractions = {0.5, 1, 1.5, 2.5, 8, 0.125, 3.999, 100.25}
local count = #edges

local k = whet.kernel "operators"
local wide = k:input("MIN", i64, {count})
local real = k:input("real", f64, {#fractions})
local status = k:scalar("status", whet.i32, 3)
k:data(function(data)
  for i, value in ipairs(edges) do data.MIN[i - 1] = value end
  for i, value in ipairs(fractions) do data.real[i - 1] = value end
end)

local function on_integers(a, b)
  local divisor = whet.select(whet.any(whet.eq(b, 0), whet.eq(b + 1, 0)), 5, b)
  return {a + b, a - b, a * b, -a, ~a, a // divisor, a % divisor, a & b, a | b, a ~ b, a << b,
          a >> b, a >> 3, whet.min(a, b), whet.max(a, b), whet.abs(a), cast(a.type, whet.lt(a, b)),
          whet.select(whet.ge(a, b) | whet.none(whet.ne(a, 7)), a, status), a % 8, a // 8}
end

local function on_reals(a)
  local values = {whet.pow(a, a / 64), whet.atan2(a, -a), whet.asin(a / 128), whet.acos(a / 128),
                  whet.floor(whet.log2(a)), whet.min(a, math.huge) * -2, whet.max(-a, -math.huge),
                  whet.exp(-a), whet.exp2(-a), whet.sinh(1 / a), whet.cosh(1 / a), a + 1e-310}
  for name in ("sqrt log log2 log10 sin cos tan atan tanh erf"):gmatch "%S+" do
    values[#values + 1] = whet[name](a)
  end
  for name in ("abs floor ceil round trunc"):gmatch "%S+" do
    values[#values + 1] = whet[name](a) - 3 * whet[name](-a)
  end
  return values
end

local integers, results = {"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"}, {}
for _, name in ipairs(integers) do
  results[name] = {
    own = k:output(name, whet[name], {count, count, 20}),
    widened = k:output(name:upper(), i64, {count}),
    as_real = k:output("_" .. name, f64, {count, 2}),
    of_real = k:output(name .. ("_long"):rep(11), whet[name], {#fractions}),
  }
end
local single = k:output("f32", f32, {#fractions, 27})
local double = k:output("f64", f64, {#fractions, 27})
local last = k:output("operators", f64, {})

local function store(row, values)
  for i, value in ipairs(values) do row[i - 1] = value end
end

k:algorithm(function()
  for _, name in ipairs(integers) do
    local type, result = whet[name], results[name]
    for i in whet.loop(name .. "_i", 0, count) do
      local a = cast(type, wide[i])
      for j in whet.loop(name .. "_j", 0, count) do
        store(result.own[i][j], on_integers(a, cast(type, wide[j])))
      end
      result.widened[i] = a
      store(result.as_real[i], {cast(f32, a), cast(f64, a)})
    end
    for i in whet.loop(name .. "_real", 0, #fractions) do
      result.of_real[i] = cast(type, real[i] * 2.0 ^ (8 * type.bytes - (name < "u" and 8 or 7)))
    end
  end
  local squares = {}
  for i = 1, 1000 do squares[i] = i * i / 7 end
  local table = whet.constant("do", f64, squares, {10, 100})
  last.v = 0
  for i in whet.loop("end", 0, #fractions) do
    store(single[i], on_reals(cast(f32, real[i])))
    store(double[i], on_reals(real[i]))
    last.v = last.v + table[i + 2][status * i * 4]
  end
end)

k:schedule("cpu", {})

return k
