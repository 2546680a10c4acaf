-- The device as Vitis HLS reports count it. The dies are from AMD's UG1120, as Xilinx/finn quotes
-- it; they move with the platform's release, and `platforminfo` gives the true figures.
return {
  title = "AMD Alveo U250",
  vendor = "amd",
  part = "xcu250-figd2104-2L-e",
  platform = "xilinx_u250_gen3x16_xdma_4_1_202210_1",
  clock_mhz = 300,
  max_clock_mhz = 500,
  port_bits = 512,
  device = {dsp = 12288, bram18k = 5376, uram = 1280, lut = 1728000, ff = 3456000},
  dies = {
    {dsp = 2877, bram18k = 1000, uram = 320, lut = 345000, ff = 690000},
    {dsp = 2877, bram18k = 1000, uram = 320, lut = 345000, ff = 690000},
    {dsp = 2877, bram18k = 1000, uram = 320, lut = 345000, ff = 690000},
    {dsp = 2877, bram18k = 1000, uram = 320, lut = 345000, ff = 690000},
  },
  memory = {
    {name = "DDR[%d]", kind = "ddr", megabytes = 16384, gb_per_second = 19.25, die = 1},
    {name = "DDR[%d]", kind = "ddr", megabytes = 16384, gb_per_second = 19.25, die = 2},
    {name = "DDR[%d]", kind = "ddr", megabytes = 16384, gb_per_second = 19.25, die = 3},
    {name = "DDR[%d]", kind = "ddr", megabytes = 16384, gb_per_second = 19.25, die = 4},
  },
  host_gb_per_second = 12,
  unconfirmed = {"clock_mhz", "max_clock_mhz", "host_gb_per_second", "memory"},
}
