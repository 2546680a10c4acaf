#!/usr/bin/env bash
# Shipped kernels, scheduled for 16-byte vectors, are built for AArch64 and run under qemu.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

[[ ${WHET_TEST_FULL:-} == 1 ]] || skip "it runs only in the full tests"
[[ $(uname -m) == x86_64 ]] || skip "the other tests run natively here"
command -v aarch64-linux-gnu-gcc qemu-aarch64 >found || true
(($(wc -l <found) == 2)) || skip "run './run install arm'"
flags=(-O2 -ffp-contract=fast -fwrapv -fopenmp -w)

# agrees KERNEL SIZES
agrees() {
  local kernel=$1 sizes=$2 parameter parameters arguments='' arrays=0
  expect 0 whet export "$kernel" --plain --size "$sizes" --out .
  expect 0 whet show "$kernel" --isa sse2 --threads 2 --size "$sizes"
  cp out scheduled.c
  expect 0 aarch64-linux-gnu-gcc "${flags[@]}" -S scheduled.c
  has scheduled.s '^\s(fmla|fmul|add|sub)\sv[0-9]+\.(2d|4s|8h)'

  IFS=, read -ra parameters < <(tr -d '\n' <scheduled.c | grep -oP "int $kernel\(\K[^)]*")
  for parameter in "${parameters[@]}"; do
    [[ $parameter =~ ([a-z0-9_]+)\ (\*restrict\ )?([a-z0-9_]+)$ ]] || fail "cannot read '$parameter'"
    if [[ ${BASH_REMATCH[2]} ]]; then
      arguments+=",ARRAY($((arrays++)), ${BASH_REMATCH[1]})"
    elif [[ ,$sizes =~ ,${BASH_REMATCH[3]}=([0-9]+) ]]; then
      arguments+=,${BASH_REMATCH[1]}
    else
      arguments+=,0.5
    fi
  done
  echo "int $kernel();" >declaration.h
  expect 0 aarch64-linux-gnu-gcc "${flags[@]}" -static -include "${kernel}_plain.h" \
    "-DSCHEDULED=((__typeof__(&${kernel}_plain))$kernel)(${arguments#,})" \
    "-DPLAIN=${kernel}_plain(${arguments#,})" -include declaration.h \
    "$TEST_SOURCE_DIR/tests/apps/kernels/arm.c" scheduled.s "${kernel}_plain.c" -lm -o both
  OMP_NUM_THREADS=2 expect 0 qemu-aarch64 both
}

agrees gemm_f32 m=37,n=45,k=301
agrees gemm_f64 m=37,n=45,k=301
agrees laplace width=67,height=11
for kernel in magic_{per,per_t,grow,shrink} analysis_{per,shrink} synthesis_{per,grow}; do
  agrees "$kernel" n=21,ndat=43
done
for kernel in magic3d_per kinetic_{per,slab,per_energy}; do agrees "$kernel" n1=19,n2=17,n3=9; done
agrees sem_elastic nspec=9,nglob=50
agrees sem_acoustic nspec=9,nglob=50
agrees newmark_predict nglob=101
