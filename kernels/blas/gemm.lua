-- The matrix product c = a b, for any floating type.
local whet = require "whet"
local fpga = require("whet.recipes").fpga
local product = require("whet.recipes").product
local loop = whet.loop

---@param element whet.Type
---@return whet.Kernel
return function(element)
  local gemm = whet.kernel("gemm_" .. element.name)
  local m, n, k = gemm:size("m", 1000), gemm:size("n", 1000), gemm:size("k", 1000)
  local a = gemm:input("a", element, {m, k})
  local b = gemm:input("b", element, {k, n})
  local c = gemm:output("c", element, {m, n})
  gemm:flops(2 * m * n * k)

  gemm:algorithm(function()
    for i in loop("i", 0, m) do
      for j in loop("j", 0, n) do
        c[i][j] = 0
        for p in loop("p", 0, k) do
          c[i][j] = c[i][j] + a[i][p] * b[p][j]
        end
      end
    end
  end)

  local parts = {
    rows = "i", columns = "j", terms = "p", left = a, right = b, result = c,
    extents = function(sizes) return sizes.m, sizes.n, sizes.k end,
  }
  gemm:schedule("cpu", product.cpu(parts))
  gemm:schedule("gpu", product.gpu(parts))
  gemm:schedule("fpga", fpga.product(parts))
  return gemm
end
