return require("bigdft.pass")("analysis_per", "wavelet", "periodic", "forward")
