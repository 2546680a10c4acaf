-- The device as Vitis HLS reports count it. The dies are from AMD's UG1120, as Xilinx/finn quotes
-- it; they move with the platform's release, and `platforminfo` gives the true figures.
return {
  title = "AMD Alveo U50",
  vendor = "amd",
  part = "xcu50-fsvh2104-2-e",
  platform = "xilinx_u50_gen3x16_xdma_5_202210_1",
  clock_mhz = 300,
  max_clock_mhz = 500,
  port_bits = 512,
  device = {dsp = 5952, bram18k = 2688, uram = 640, lut = 871680, ff = 1743360},
  dies = {
    {dsp = 2580, bram18k = 1128, uram = 304, lut = 365000, ff = 730000},
    {dsp = 2580, bram18k = 1128, uram = 304, lut = 365000, ff = 730000},
  },
  memory = {
    {name = "HBM[%d]", kind = "hbm", count = 32, megabytes = 256, gb_per_second = 14.375},
  },
  memory_gb_per_second = 316,
  host_gb_per_second = 12,
  unconfirmed = {"clock_mhz", "max_clock_mhz", "host_gb_per_second", "memory_gb_per_second"},
}
