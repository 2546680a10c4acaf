#!/usr/bin/env bash
# The commands on FPGA boards, as far as they go without the vendor's tools.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/kernels/* .
design=(blend.lua --target fpga:u280)

WHET_CXX=false expect 1 whet tune "${design[@]}" --json
holds 'all(.variants[]; .status == "build_failed")'
expect 0 whet tune "${design[@]}" --json
holds '.best | .basis == "model" and .validated and .validation == "C simulation" and .pareto'
holds '.best | .transfer_seconds > 0 and .resources.dsp > 0 and .knobs.units == 4'
holds '.best | (.cycles / .clock_mhz / 1e6 / .seconds - 1 | fabs) < 1e-5'
holds '[.variants[] | select(.validated)] | length == 1'
holds '.best.seconds == ([.variants[].seconds] | min) and (.variants | length) == 4'
WHET_CXX=false expect 0 whet tune "${design[@]}"
has out 'by the model, not measured'
has out '4 from the database'
expect 1 whet best "${design[@]}" --clock 250
expect 1 whet best "${design[@]}" --basis report
expect 2 whet tune "${design[@]}" --clock 900
has err 'MHz'
expect 2 whet tune blend.lua --target fpga:u28
has err "no board 'u28'.*u280, u50"
expect 2 whet tune blend.lua --target FPGA:u280
has err 'or fpga:BOARD'
expect 2 whet tune blend.lua --target fpga:u280,cpu
has err 'whet sweep'
expect 0 whet results --target fpga:U280 --json
holds 'length == 4'

expect 0 whet show "${design[@]}" --knob units=2 --clock 250 --stage link
has out '^nk=blend:2$'
has out '^slr=blend_2:SLR0$'
has out '^freqHz=250000000:blend_1.ap_clk,blend_2.ap_clk$'
[[ $(sed -n 's/^sp=.*://p' out | sort -u | wc -l) == 6 ]] || fail "ports share a bank"

# A design that fails its simulation cannot win, however fast the model finds it.
cat >compiler <<'END'
#!/usr/bin/env bash
source=${*: -1}
! grep -q ' < 300;' "$source" || sed -i 's/gain \*/gain +/' "$source"
exec g++ "$@"
END
chmod +x compiler
WHET_CXX=$PWD/compiler WHET_CACHE=$PWD/other expect 0 whet tune "${design[@]}" --db other.db --json
holds '.best.knobs.units == 3 and .best.validated'
holds '.variants[] | select(.knobs.units == 4) | .status == "wrong" and .seconds == null'

# An estimate does not outlive the board that it was made for.
mkdir boards
board() {
  echo "local board = require 'whet.boards.u280'; $1; return board" >boards/mine.lua
}
board 'board.title = "Mine"'
WHET_BOARDS=boards expect 0 whet tune blend.lua --target fpga:mine --knob units=4
board 'board.title = "Mine"; board.dies[1].dsp = 60'
WHET_BOARDS=boards expect 1 whet best blend.lua --target fpga:mine
WHET_BOARDS=boards expect 1 whet tune blend.lua --target fpga:mine --knob units=4 --json
holds '.variants[0] | .status == "rejected" and (.message | test("dsp")) and .resources.dsp > 60'
echo 'return {title = 3}' >boards/broken.lua
WHET_BOARDS=boards expect 0 whet targets --json
holds 'any(.target == "fpga:mine" and .dies == 3) and any(.target == "fpga:broken" and .missing)'

# A sweep goes on past a target that fails, and sizes apply where they exist.
expect 2 whet sweep blend.lua scale.lua --target fpga:boards/broken.lua,fpga:u280 --target cpu \
  --size blend.n=4800 --size n=4800,blend.n=4800 --knob units=4 --budget 1 --json
has err 'boards/broken.lua'
holds '[.[] | [.kernel, .best.basis]] == [["blend", null], ["blend", "model"], ["blend", "measured"],
  ["scale", null], ["scale", "model"], ["scale", "measured"]]'
holds '(.[0].message | test("broken.lua")) and all(.sizes == {n: 4800})'
holds '.[1].bytes == .[2].bytes and .[4].bytes == .[5].bytes'
expect 0 whet sweep blend.lua --target 'fpga:u280, cpu' --knob units=4 --budget 1
has out '^kernel +sizes +target +time +basis +with transfers +vs cpu '
has out '^blend +n=4800 +fpga:u280 +[0-9.]+ us +model +[0-9.]+ us +[0-9.]+x .* units=4$'
has out '^blend +n=4800 +cpu .* measured .* 1.00x '
for mistake in '--size m=3' '--size n=many' '--knob lanes=3' '--strategy luck' missing.lua; do
  # shellcheck disable=SC2086
  expect 2 whet sweep blend.lua --target fpga:u280 --db untouched.db $mistake
  [[ ! -s out && ! -e untouched.db ]] || fail "the sweep started despite $mistake"
done

expect 0 whet export "${design[@]}" --out 'a project' --json
holds '.versions[0].tuned and .validated == [.versions[0].sizes] and (.files | index("a project/link.cfg"))'
cd 'a project'
strict='CFLAGS=-std=c11 -Wall -Wextra -Werror'
expect 0 make "$strict" csim
has ../out '^blend: passed$'
printf '\x00\x00\x80\x7f' | dd of=test/data/y.expected.bin bs=4 seek=4799 conv=notrunc status=none
expect 2 make csim
has ../err '^1 of the 4800 elements of y are wrong, the first at offset 4799$'
cd ..
before=$(stat -c %y 'a project/blend.cpp')
expect 0 whet export "${design[@]}" --out 'a project'
[[ $(stat -c %y 'a project/blend.cpp') == "$before" ]] || fail "make would link again"
echo 'all:' >Makefile
expect 2 whet export "${design[@]}" --out .
has Makefile '^all:$'

# The real XRT, with its noop shim.
[[ -e /usr/include/xrt/xrt.h ]] || skip "there is no XRT"
unset XILINX_XRT
expect 0 whet run "${design[@]}" --out results --json
holds '.ran_on == "software emulation through XRT" and .basis == "model" and .validated'
cmp <(tail -c 19204 results/z.npy | head -c 19200) <(tail -c 19204 'a project/test/data/z.expected.bin' | head -c 19200)
expect 0 make -C 'a project' "$strict" sw_emu
has out '^blend: passed$'
