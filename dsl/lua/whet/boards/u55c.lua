-- The device as Vitis HLS reports count it. The dies are from AMD's UG1120, as Xilinx/finn quotes
-- it; they move with the platform's release, and `platforminfo` gives the true figures.
return {
  title = "AMD Alveo U55C",
  vendor = "amd",
  part = "xcu55c-fsvh2892-2L-e",
  platform = "xilinx_u55c_gen3x16_xdma_3_202210_1",
  clock_mhz = 300,
  max_clock_mhz = 500,
  port_bits = 512,
  device = {dsp = 9024, bram18k = 4032, uram = 960, lut = 1303680, ff = 2607360},
  dies = {
    {dsp = 2664, bram18k = 1200, uram = 320, lut = 386000, ff = 773000},
    {dsp = 2784, bram18k = 1152, uram = 320, lut = 364000, ff = 729000},
    {dsp = 2856, bram18k = 1200, uram = 320, lut = 381000, ff = 763000},
  },
  memory = {
    {name = "HBM[%d]", kind = "hbm", count = 32, megabytes = 512, gb_per_second = 14.375},
  },
  host_gb_per_second = 12,
  unconfirmed = {"clock_mhz", "max_clock_mhz", "host_gb_per_second"},
}
