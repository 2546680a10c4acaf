return require("bigdft.kinetic_shifted")("kinetic_slab", {"periodic", "free", "periodic"})
