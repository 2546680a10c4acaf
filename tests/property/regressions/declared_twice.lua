-- Both parts of the peeled loop declare the variable, which a process then takes as a parameter.
local whet = require "whet"
local k = whet.kernel "declared_twice"
local n = k:size("n", 9)
local x, y = k:input("x", whet.f64, {n}), k:output("y", whet.f64, {2, n})
k:algorithm(function()
  for row in whet.loop("row", 0, 2) do
    local scale = whet.var(whet.f64, whet.cast(whet.f64, row + 2), "scale")
    for i in whet.loop("i", 0, n) do y[row][i] = scale.v * x[i] end
  end
end)
k:schedule("fpga", {apply = function(s)
  s:stage(x, (s:split("i", 4)), {buffers = 2})
  s:peel("row", 1)
end})
return k
