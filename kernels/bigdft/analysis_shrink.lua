return require("bigdft.pass")("analysis_shrink", "wavelet", "shrink", "forward")
