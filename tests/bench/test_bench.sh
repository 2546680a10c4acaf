#!/usr/bin/env bash
# The benchmark's machinery, at sizes too small to say anything of speed.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

tiny=(--rounds 1 --size "m=24,n=20,k=12,ndat=40,width=30,height=9,n1=9,n2=5,n3=3" --db kept.db
  --without Halide)

OPENBLAS_CORETYPE=Prescott expect 0 whet-bench gemm_f64-square-256-all laplace-one --budget 1 "${tiny[@]}"
has out '^gemm_f64-square-256-all: m=24,n=20,k=12'
has out '^  the fastest BLAS |OpenBLAS +missing'
has out 'agrees with that of plain loops'
has out '^  FMA peak .*GFLOP/s'
has out '^  host copy .*GB/s'
lacks out 'Prescott| met$|MISSED'

# A compiler that spoils the peer: the two results must differ, and the run must say so.
mkdir spoiling
cat >spoiling/gcc <<END
#!/usr/bin/env bash
for word; do [[ \$word != *peer.c ]] || sed -i 's/9 \* src/8 * src/' "\$word"; done
exec $(command -v gcc) "\$@"
END
chmod +x spoiling/gcc
WHET_CC=$PWD/spoiling/gcc expect 1 whet-bench laplace-one --budget 1 "${tiny[@]}"
has out "FAILED: whet's result differs from that of plain loops"
lacks out 'GB/s'

# A peer that never returns is given up, and the others still count.
cat >spoiling/gcc <<END
#!/usr/bin/env bash
for word; do
  [[ \$word != *peer.c ]] ||
    echo 'int pause(void); __attribute__((constructor)) static void hang(void) { pause(); }' >>"\$word"
done
exec $(command -v gcc) "\$@"
END
hanging=(env "WHET_CC=$PWD/spoiling/gcc" "TMPDIR=$PWD/temporary" whet-bench laplace-one --budget 1)
mkdir temporary
if [[ ${WHET_TEST_FULL:-} == 1 ]]; then
  expect 0 "${hanging[@]}" --timeout 20 "${tiny[@]}"
  has out 'it took over 20 s, and was stopped'
  has out '^  host copy .*GB/s'
fi

# Ctrl-C leaves no scratch files. The pipe ends when the last of the benchmark's processes has.
{ timeout --signal=INT 2 "${hanging[@]}" "${tiny[@]}" || echo "status $?"; } 2>&1 | cat >out
has out 'status 124'
[[ -z $(find temporary -name 'whet-bench.*') ]] || fail "scratch files were left: $(ls temporary)"

mkdir spaces
for scale in 1 2; do
  echo a,time_ms >"spaces/$scale.csv"
  for a in 1 2 3 4 5; do echo "$a,$((scale * a))"; done >>"spaces/$scale.csv"
done
expect 0 whet-bench search --spaces spaces
has out 'mean after 50 evaluations +1.000'
has out 'mean of 2 pairs +1.000'

expect 0 whet-bench tasks-stencil "${tiny[@]}"
has out '^  whet_call, 10000 '
has out '^  OpenMP tasks \(gcc\), 10000 '

expect 2 whet-bench gemv
has err "no case 'gemv'; cpu has: gemm_f32-square-256-one"
expect 2 whet-bench --rounds 0
has err 'give 1 to 999'

[[ ${WHET_TEST_FULL:-} == 1 ]] || exit 0

expect 0 whet-bench laplace-one --budget 0 "${tiny[@]}"
has out 'as recorded earlier'
expect 0 whet-bench magic_per kinetic_slab-one variants memory spaces --budget 1 "${tiny[@]}"
lacks out '^magic_per_t'
has out '^  roofline \(set by (host copy|FMA peak)\)'
(($(nproc) == 1)) || has out '^  whet \(tuned for one thread\)'
has out '^  plain loops .*GFLOP/s'
has out 'one compiler run'
has out '16 variants +[1-9][0-9]* MB'
has out 'large.T1.json, 1[0-9]{7} points'
expect 0 whet-bench scaling --rounds 1
has out '^  Fortran: exchanges +[0-9]'
has out '^  trying a tenth by genetic +[0-9]'
has out '^  their open files, late in the run +[1-9]'
expect 0 whet-bench laplace --budget 1 --rounds 1 --size width=70,height=40
has out '^  Halide (\(14, .* GB/s| +missing)'
has out '^  whet \(tuned for these sizes\)'
expect 0 whet-bench choices --rounds 1
has out '^choices-busy: .* comes and goes'
has out 'the faster wins +[01] of 1'
expect 0 whet-bench --target opencl --budget 1 "${tiny[@]}"
has out 'agrees with that of CLBlast|CLBlast +missing'
has out '^  copy .*GB/s'
has out 'a second'
expect 0 whet-bench polybench_2mm polybench_lu polybench_means chain --budget 1 --rounds 1 \
  --size m=24,n=20,l=12,o=9
has out '^  plain loops, 2 cases'
has out '^  three calls \(each tuned'
lacks out ' met$|MISSED'
POCL_DEVICES="pthread pthread" expect 0 whet-bench host --target opencl --rounds 1 --size n=32
(($(grep -c 'bytes moved by libwhet .* met$' out) == 6)) || fail "libwhet moved more than by hand"
expect 0 whet-bench spread --rounds 1
has out '2 ranks, the same variants|skipped'
expect 0 whet-bench ranks-heat-small ranks-scaling --rounds 1 --size rows=8,columns=8
has out 'all four results agree|skipped'
has out '16 ranks .* 2 messages +64 bytes|skipped'
