return require("bigdft.pass")("magic_per_t", "magic", "periodic", "adjoint")
