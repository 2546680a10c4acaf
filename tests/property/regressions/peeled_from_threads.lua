-- A peeled iteration runs on the caller's thread, whose number says nothing of the kernel's own.
local whet = require "whet"
local k = whet.kernel "peeled_from_threads"
local x, y = k:input("x", whet.i32, {4, 8}), k:output("y", whet.i32, {4, 8})
k:algorithm(function()
  for j in whet.loop("j", 0, 4) do
    local row = whet.array("row", whet.i32, {8})
    for i in whet.loop("i", 0, 8) do row[i] = x[j][i] end
    for l in whet.loop("l", 0, 8) do y[j][l] = row[7 - l] end
  end
end)
k:schedule("cpu", {
  apply = function(s)
    s:place("row", "global")
    s:parallel("j")
    s:peel("j", 1)
  end,
})
return k
