-- A test kernel of one variant. `t` has the sizes m and n, and the arrays that the case names.
local whet = require "whet"
local formulas = require "support.formulas"

return function(case)
  local formula = formulas[case.formula] or case
  local k = whet.kernel "example"
  local t = {m = k:size("m", case.m or 6), n = k:size("n", case.n or 10)}
  local element = case.type or whet.f64
  local declare = {
    x = function() return k:input("x", element, {t.n}) end,
    w = function() return k:input("w", element, {t.m, t.n}) end,
    y = function() return k:output("y", element, {t.n}) end,
    z = function() return k:output("z", element, {t.m, t.n}) end,
    turned = function() return k:output("turned", element, {t.n, t.m}) end,
    a = function() return k:inout("a", element, {t.n}) end,
    total = function() return k:inout("total", element, {1}) end,
    at = function() return k:input("at", whet.u8, {t.n}) end,
  }
  for name in formula.arrays:gmatch "%a+" do t[name] = declare[name]() end
  k:algorithm(function() formula.algorithm(t, whet.loop, whet) end)
  local family = case.gpu and "gpu" or case.fpga and "fpga" or "cpu"
  k:schedule(family, {apply = case[family]})
  return k
end
