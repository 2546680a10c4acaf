return require("bigdft.pass")("magic_grow", "magic", "grow", "forward")
