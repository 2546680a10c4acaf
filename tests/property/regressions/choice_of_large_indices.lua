-- In C a choice between two literals is an int, in which no index may be computed.
local whet = require "whet"
local k = whet.kernel "choice_of_large_indices"
local y = k:output("y", whet.i64, {4})
k:algorithm(function()
  for i in whet.loop("i", 0, 4) do
    y[i] = whet.select(whet.lt(i, 2), i - i + 2000000000, 1) + 2000000000
  end
end)
k:schedule("cpu", {apply = function(s) s:unroll("i") end})
return k
