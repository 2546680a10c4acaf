return require("bigdft.pass")("synthesis_grow", "wavelet", "grow", "adjoint")
