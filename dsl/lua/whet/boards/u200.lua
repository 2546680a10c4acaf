-- The device as Vitis HLS reports count it. The dies are from AMD's UG1120, as Xilinx/finn quotes
-- it; they move with the platform's release, and `platforminfo` gives the true figures.
return {
  title = "AMD Alveo U200",
  vendor = "amd",
  part = "xcu200-fsgd2104-2-e",
  platform = "xilinx_u200_gen3x16_xdma_2_202110_1",
  clock_mhz = 300,
  max_clock_mhz = 500,
  port_bits = 512,
  device = {dsp = 6840, bram18k = 4320, uram = 960, lut = 1182240, ff = 2364480},
  dies = {
    {dsp = 2265, bram18k = 1276, uram = 320, lut = 355000, ff = 723000},
    {dsp = 1317, bram18k = 652, uram = 160, lut = 160000, ff = 331000},
    {dsp = 2265, bram18k = 1276, uram = 320, lut = 355000, ff = 723000},
  },
  memory = {
    {name = "DDR[%d]", kind = "ddr", megabytes = 16384, gb_per_second = 19.25, die = 1},
    {name = "DDR[%d]", kind = "ddr", megabytes = 16384, gb_per_second = 19.25, die = 2},
    {name = "DDR[%d]", kind = "ddr", megabytes = 16384, gb_per_second = 19.25, die = 2},
    {name = "DDR[%d]", kind = "ddr", megabytes = 16384, gb_per_second = 19.25, die = 3},
  },
  host_gb_per_second = 12,
  unconfirmed = {"clock_mhz", "max_clock_mhz", "host_gb_per_second", "memory"},
}
