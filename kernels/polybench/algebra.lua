-- What several of the PolybenchGPU programs are made of.
local whet = require "whet"
local f32, loop = whet.f32, whet.loop

local algebra = {}

--- The sum of `term(p)` for p from 0 to `count`, in a loop of that name.
---@param name string
---@param count whet.Number
---@param term fun(p: whet.Value): whet.Number
---@return whet.Number
function algebra.sum(name, count, term)
  local sum = whet.var(f32, 0, "sum")
  for p in loop(name, 0, count) do sum.v = sum.v + term(p) end
  return sum.v
end

--- Calls `store(i, j, value)` with each element of the matrix product a b.
---@param scope string
---@param a whet.Array
---@param b whet.Array
---@param store fun(i: whet.Value, j: whet.Value, value: whet.Number)
function algebra.multiply(scope, a, b, store)
  whet.scope(scope, function()
    for i in loop("i", 0, a.shape[1]) do
      for j in loop("j", 0, b.shape[2]) do
        store(i, j, algebra.sum("p", a.shape[2], function(p) return a[i][p] * b[p][j] end))
      end
    end
  end)
end

--- Sets `mean` to the mean of each column of `data`.
---@param data whet.Array
---@param mean whet.Array
function algebra.column_means(data, mean)
  whet.scope("mean", function()
    local rows = data.shape[1]
    for j in loop("j", 0, data.shape[2]) do
      mean[j] = algebra.sum("i", rows, function(i) return data[i][j] end) / whet.cast(f32, rows)
    end
  end)
end

--- Sets the symmetric `result` to the products of the columns of `data`, from `skip` places off
--- the diagonal.
---@param data whet.Array
---@param result whet.Array
---@param skip integer
function algebra.column_products(data, result, skip)
  for p in loop("p", 0, data.shape[2]) do
    for q in loop("q", p + skip, data.shape[2]) do
      result[p][q] = 0
      for i in loop("i", 0, data.shape[1]) do
        result[p][q] = result[p][q] + data[i][p] * data[i][q]
      end
      result[q][p] = result[p][q]
    end
  end
end

--- Test data for `k:data`: the square matrix `a` is made well conditioned.
---@param data table
---@param sizes whet.Sizes
function algebra.strengthen_diagonal(data, sizes)
  for i = 0, sizes.n - 1 do data.a[i][i] = 2 + 2 * math.sqrt(sizes.n) end
end

return algebra
