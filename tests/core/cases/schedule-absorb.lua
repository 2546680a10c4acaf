return require "case" {
  formula = "product",
  cpu = function(s)
    local tile = s:split("i", 4)
    s:absorb(tile)
    s:reorder(tile, "j")
  end,
}
