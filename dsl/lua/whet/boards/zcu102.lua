-- The device as Vitis HLS reports count it. The kernel reaches the Arm cores' memory through four
-- ports, which share its bandwidth.
return {
  title = "AMD Zynq UltraScale+ ZCU102",
  vendor = "amd",
  part = "xczu9eg-ffvb1156-2-e",
  platform = "xilinx_zcu102_base_dfx_202310_1",
  clock_mhz = 150,
  max_clock_mhz = 300,
  port_bits = 128,
  device = {dsp = 2520, bram18k = 1824, uram = 0, lut = 274080, ff = 548160},
  memory = {
    {name = "HP%d", kind = "ddr", count = 4, megabytes = 1024, gb_per_second = 5.3},
  },
  memory_gb_per_second = 17,
  shares_host_memory = true,
  unconfirmed = {"clock_mhz", "max_clock_mhz", "port_bits", "memory", "memory_gb_per_second"},
}
