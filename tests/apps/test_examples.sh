#!/usr/bin/env bash
# libwhet's applications, each checked by itself against a serial result. Every device has buffers
# of its own, which are poisoned, so a transfer that is left out gives a wrong result.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
export WHET_POISON=1 WHET_SPLIT=even POCL_DEVICES="pthread pthread" POCL_CACHE_DIR=$scratch/pocl
[[ ${WHET_TEST_FULL:-} == 1 ]] || export WHET_VALIDATE=0
on_ranks=$TEST_SOURCE_DIR/tests/support/on_ranks.sh
missing=()
"$on_ranks" 1 true || missing+=(MPI)
whet targets | grep -q '^ *opencl:1' || missing+=(opencl)
command -v g++ >/dev/null || missing+=(fpga)

# Few lengths of tile or part make few builds. The full run has ragged edges too.
declare -A sizes=([saxpy]="--size 9600" [matmul]="--size 48 --tile 16" [nbody]="--size 96 --steps 3"
  [heat]="--size 48 --steps 5" [heat_explicit]="--size 48 --steps 5" [cholesky]="--size 32 --tile 8")

# runs NAME DEVICES RANKS [OPTION...]
runs() {
  local name=$1 devices=$2 ranks=$3 launcher=() words
  [[ " ${missing[*]} " != *" ${devices%%:*} "* ]] || return 0
  if ((ranks > 1)); then
    [[ " ${missing[*]} " != *" MPI "* ]] || return 0
    launcher=("$on_ranks" "$ranks")
  fi
  read -ra words <<<"${sizes[$name]}"
  expect 0 "${launcher[@]}" "$name" --devices "$devices" "${words[@]}" "${@:4}"
  has out '^right: '
  lacks err '^[^=]' # but for AddressSanitizer's warning of the simulation's coroutines
  for ((rank = 0; rank < ranks; rank++)); do
    has out "^rank $rank, [a-z0-9:]+: [1-9][0-9]* calls"
  done
  # Where whole calls are placed depends on timing; a split one has a part on each device.
  [[ $name == matmul || $name == cholesky ]] || lacks out ': 0 calls'
  [[ $devices == cpu ]] || has out '[1-9][0-9]* bytes in, [0-9]+ out'
}

# One rank is killed at whatever it is doing once there is a checkpoint.
survives_a_kill() {
  local run=(--checkpoint killed --period 3 --size 48)
  # shellcheck disable=SC2016
  "$on_ranks" 3 bash -c 'echo $$ >"pid$OMPI_COMM_WORLD_RANK" && exec "$@"' - \
    heat --devices mock:0 "${run[@]}" --steps 100000000 >out 2>err &
  while [[ ! -e killed ]]; do
    kill -0 $! || fail "heat ended early"
    sleep 0.05
  done
  kill -KILL "$(cat pid1)"
  ! wait $! || fail "heat went on without a rank"
  runs heat_explicit mock:0 2 "${run[@]}" --period 1000 --steps 3000
  has out '^restarting after step [1-9]'
}

names=(saxpy matmul nbody heat heat_explicit cholesky)
if [[ ${WHET_TEST_FULL:-} == 1 ]]; then
  for name in "${names[@]}"; do
    for devices in cpu opencl:0,opencl:1 fpga:u280 cpu,opencl:0,fpga:u280; do
      for ranks in 1 2 3 4; do
        runs "$name" "$devices" "$ranks"
      done
    done
    runs "$name" mock:0,mock:1 3 --size 53
  done
  [[ " ${missing[*]} " == *" MPI "* ]] || survives_a_kill
else
  for name in saxpy matmul nbody heat cholesky; do
    runs "$name" opencl:0,opencl:1 1
  done
  runs saxpy fpga:u280 1
  runs nbody fpga:u280 2
  runs matmul fpga:u280 3
  runs cholesky fpga:u280 4
fi

# A checkpoint of either form restarts the other, on other ranks.
runs heat fpga:u280 2 --checkpoint plate --period 2
runs heat_explicit fpga:u280 3 --checkpoint plate --period 3 --steps 8
if [[ -e plate ]]; then
  has out '^restarting after step 4$'
  runs heat mock:0,mock:1 1 --checkpoint plate --steps 9
  has out '^restarting after step 6$'

  expect 2 heat --devices mock:0,mock:1 --size 48 --checkpoint plate --steps 5
  has err 'plate is from step 6'
  truncate -s -1 plate
  expect 2 heat --devices mock:0,mock:1 --size 48 --checkpoint plate
  has err '^heat: plate'
fi

# A compiler that spoils the kernel, where nothing validates it: the application must notice.
cat >spoiling <<END
#!/usr/bin/env bash
for word; do [[ \$word != *.c ]] || sed -i 's/ + y\[/ - y[/; s/ += / -= /' "\$word"; done
exec $(command -v gcc) "\$@"
END
chmod +x spoiling
WHET_VALIDATE=0 WHET_CC=$PWD/spoiling expect 1 saxpy --devices cpu --size 3
has out '^wrong: '

# One body feels no force, so all that is expected is 0.
[[ ${WHET_TEST_FULL:-} != 1 ]] || expect 0 nbody --devices cpu --size 1

expect 2 matmul --size 1000 --tile 2
has err 'give a --tile of 16 or more'
expect 2 nbody --size many
has err "--size cannot be 'many'"
expect 2 saxpy --devices quantum
has err quantum
((${#missing[@]} == 0)) || skip "this machine lacks ${missing[*]}"
