-- Schedules for common shapes of kernel, written over the primitives.
return {
  fpga = require "whet.recipes.fpga",
  product = require "whet.recipes.product",
}
