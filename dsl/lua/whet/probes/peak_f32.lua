return require("whet.probes.peak")(require("whet").f32)
