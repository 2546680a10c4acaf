-- The device as Vitis HLS reports count it. The kernel reaches the Arm cores' memory through four
-- ports, which share its bandwidth. Its platform is usually built by the user: name yours in a
-- file of your own.
return {
  title = "AMD Kria KV260",
  vendor = "amd",
  part = "xck26-sfvc784-2LV-c",
  clock_mhz = 200,
  max_clock_mhz = 300,
  port_bits = 128,
  device = {dsp = 1248, bram18k = 288, uram = 64, lut = 117120, ff = 234240},
  memory = {
    {name = "HP%d", kind = "ddr", count = 4, megabytes = 1024, gb_per_second = 5.3},
  },
  memory_gb_per_second = 19,
  shares_host_memory = true,
  unconfirmed = {"clock_mhz", "max_clock_mhz", "port_bits", "memory", "memory_gb_per_second"},
}
