return require("bigdft.pass")("magic_per", "magic", "periodic", "forward")
