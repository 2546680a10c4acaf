-- Schedules for common shapes of kernel, written over the primitives.
return {
  product = require "whet.recipes.product",
}
