-- The device as Vitis HLS reports count it. The dies are from AMD's UG1120, as Xilinx/finn quotes
-- it; they move with the platform's release, and `platforminfo` gives the true figures.
return {
  title = "AMD Alveo U280",
  vendor = "amd",
  part = "xcu280-fsvh2892-2L-e",
  platform = "xilinx_u280_gen3x16_xdma_1_202211_1",
  clock_mhz = 300,
  max_clock_mhz = 500,
  port_bits = 512,
  device = {dsp = 9024, bram18k = 4032, uram = 960, lut = 1303680, ff = 2607360},
  dies = {
    {dsp = 2733, bram18k = 1014, uram = 320, lut = 369000, ff = 746000},
    {dsp = 2877, bram18k = 936, uram = 320, lut = 333000, ff = 675000},
    {dsp = 2880, bram18k = 1024, uram = 320, lut = 367000, ff = 729000},
  },
  memory = {
    {name = "HBM[%d]", kind = "hbm", count = 32, megabytes = 256, gb_per_second = 14.375},
    {name = "DDR[%d]", kind = "ddr", megabytes = 16384, gb_per_second = 19.25, die = 1},
    {name = "DDR[%d]", kind = "ddr", megabytes = 16384, gb_per_second = 19.25, die = 2},
  },
  host_gb_per_second = 12,
  unconfirmed = {"clock_mhz", "max_clock_mhz", "host_gb_per_second", "memory[2]", "memory[3]"},
}
