-- An Agilex card. `lut` counts halves of ALMs and `bram18k` M20K blocks. Only the part is
-- confirmed, by the NDK of CESNET. The die lacks a fifth of the logic and RAM, for the shell.
return {
  title = "BittWare IA-420f",
  vendor = "altera",
  part = "AGFB014R24B2E2V",
  platform = "ofs_ia420f",
  clock_mhz = 400,
  max_clock_mhz = 600,
  port_bits = 512,
  device = {dsp = 4510, bram18k = 7110, uram = 0, lut = 974400, ff = 1948800},
  dies = {
    {dsp = 4510, bram18k = 5688, uram = 0, lut = 779000, ff = 1559000},
  },
  memory = {
    {name = "DDR[%d]", kind = "ddr", count = 2, megabytes = 8192, gb_per_second = 19.2},
  },
  host_gb_per_second = 20,
  unconfirmed = {
    "platform", "clock_mhz", "max_clock_mhz", "port_bits", "device", "dies", "memory",
    "host_gb_per_second",
  },
}
