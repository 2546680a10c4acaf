return require("bigdft.kinetic_shifted")("kinetic_per", {"periodic", "periodic", "periodic"})
