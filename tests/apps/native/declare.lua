-- y = a x, for the kernel files beside this one to give source to.
local whet = require "whet"

---@param options? {formula: boolean}
return function(options)
  local k = whet.kernel "scale"
  local n, a = k:size("n", 100), k:scalar("a", whet.f64, 3)
  local x, y = k:input("x", whet.f32, {n}), k:output("y", whet.f32, {n})
  if options and options.formula then
    k:algorithm(function()
      for i in whet.loop("i", 0, n) do y[i] = a * x[i] end
    end)
  end
  return k, n, a, x, y
end
