return require "case" {
  formula = "scaled", n = 8,
  fpga = function(s)
    local word = s:split("i", 4)
    s:stage("x", word)
    s:stage("y", word)
    s:pipeline(word)
    s:dataflow(word)
    s:port("x", "axi", {width = 256})
  end,
}
