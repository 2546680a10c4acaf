return require("bigdft.pass")("magic_shrink", "magic", "shrink", "adjoint")
