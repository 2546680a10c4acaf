-- Schedules for common shapes of kernel, written over the primitives.
return {
  fpga = require "whet.recipes.fpga",
  product = {
    cpu = require("whet.recipes.product").cpu,
    gpu = require("whet.recipes.product_device").gpu,
  },
}
