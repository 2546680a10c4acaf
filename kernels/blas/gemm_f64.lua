return require("blas.gemm")(require("whet").f64)
