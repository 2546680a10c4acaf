return require("bigdft.pass")("synthesis_per", "wavelet", "periodic", "adjoint")
