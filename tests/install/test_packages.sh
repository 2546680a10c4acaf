#!/usr/bin/env bash
# An installation works after it has been moved, and the tarball and the .deb hold the same.
# shellcheck source=tests/install/support.sh
source "$TEST_SOURCE_DIR/tests/install/support.sh"

list() {
  find "$1" ! -type d -printf '%P\n' | sort
}

expect 0 cmake --install "$TEST_BUILD_DIR" --prefix "$PWD/first place"
prefix="$PWD/déjà vu"
mv "first place" "$prefix"
list "$prefix" >installed
for file in include/whet.{h,f90} share/man/man1/whet.1 share/bash-completion/completions/whet \
  share/whet/{kernels/bigdft/magic_per,boards/u280,lua/whet/meta}.lua share/doc/whet/README.md; do
  has installed "^$file$"
done
expect 1 grep -rIlF -e "$TEST_SOURCE_DIR/" -e "$TEST_BUILD_DIR" -e "first place" "$prefix"
find "$prefix" -type f \( -perm -u+x -o -name '*.so*' \) -exec readelf -d {} + >dynamic
expect 1 grep -F "$TEST_BUILD_DIR" dynamic

ln -s "$prefix/bin/whet" shortcut
tunes ./shortcut
expect 0 ./shortcut show "$prefix/share/whet/kernels/blas/gemm_f32.lua" \
  --target "fpga:$prefix/share/whet/boards/u280.lua"

copy_project "mon projet"
expect 0 cmake -S "mon projet" -B "mon projet/build" -DCMAKE_PREFIX_PATH="$prefix"
expect 0 cmake --build "mon projet/build"
expect 0 "mon projet/build/saxpy"
calls "mon projet" build/linked

libraries=$(dirname "$(find "$prefix" -name libwhet.so)")
expect 0 env PKG_CONFIG_PATH="$libraries/pkgconfig" pkg-config --cflags --libs whet
expect 0 sh -c "gcc -std=c11 -Wall -Werror 'mon projet/linked.c' -o 'mon projet/linked' $(<out)"
calls "mon projet" ./linked

if command -v gfortran >/dev/null; then
  expect 0 env PKG_CONFIG_PATH="$libraries/pkgconfig" pkg-config --variable=fortran_source whet
  module=$(<out)
  expect 0 env PKG_CONFIG_PATH="$libraries/pkgconfig" pkg-config --libs whet
  expect 0 sh -c "gfortran $module 'mon projet/version.f90' -o version $(<out)"
  expect 0 ./version
  has out '^ *[0-9]+\.[0-9]+\.[0-9]+$'
fi

# The program's locale must not reach the source that the library prints.
decimal_comma
rm -rf "$WHET_DB"* "$WHET_CACHE"
expect 0 env -C "mon projet" "${comma[@]}" ./linked
has out ': 248,5$'
expect 0 ./shortcut results scale --json
holds 'length == 2 and all(.status == "ok")'

expect 0 cpack --config "$TEST_BUILD_DIR/CPackConfig.cmake" -B "$PWD/packages"
mkdir unpacked
tar -xf packages/whet-*.tar.gz -C unpacked --strip-components=1
list unpacked | diff installed -
tunes unpacked/bin/whet

[[ -e /etc/debian_version ]] || exit 0
dpkg-deb --extract packages/whet_*.deb system
list system/usr | diff installed -
tunes system/usr/bin/whet
expect 0 dpkg-deb --field packages/whet_*.deb Depends
for package in gcc libc6-dev liblua5.4 libsqlite3 libjansson libxxhash libhwloc libxml2; do
  has out "(^| )$package"
done
lacks out 'mpi|opencl|clang|papi'
expect 0 dpkg-deb --field packages/whet_*.deb Recommends
has out 'clang-19.*opencl-icd'
if [[ -e $TEST_BUILD_DIR/whet-mpi.so ]]; then
  has installed '/whet/whet-mpi.so$'
  expect 0 dpkg-deb --field packages/whet_*.deb Suggests
  has out 'lib[a-z]*mpi'
fi
