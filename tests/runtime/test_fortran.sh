#!/usr/bin/env bash
# The Fortran module: that it covers whet.h, and that all of it works.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
module=$TEST_SOURCE_DIR/runtime/whet.f90
program=$TEST_SOURCE_DIR/tests/runtime/everything.f90

cc -E -P -dD "$TEST_SOURCE_DIR/runtime/whet.h" >header
mapfile -t functions < <(grep -v '^#' header | grep -oE '\bwhet_[a-z_0-9]+\(' | tr -d '(' | sort -u)
((${#functions[@]} > 30)) || fail "the header's functions were not found"
for name in "${functions[@]}"; do
  # Fortran's one whet_arg stands for C's three.
  [[ $name != whet_arg_* ]] || continue
  has "$module" "name=\"$name\""
  has "$module" "^ *public :: .*\b$name\b"
  has "$program" "\b$name\("
done
while read -r name value; do
  has "$module" "\b$name = $value(,|$)"
done < <(grep -oE '\bWHET_[A-Z_0-9]+ (= [0-9]+|\(-[0-9]+\)|"[a-z]+")' header | tr -d '=()')

command -v gfortran >/dev/null || skip "there is no gfortran"
flags=(-std=f2008 -Wall -Wextra -Werror -fcheck=all)
libraries=(-L"$TEST_BUILD_DIR" -lwhet -Xlinker -rpath -Xlinker "$TEST_BUILD_DIR")
if ldd "$TEST_BUILD_DIR/libwhet.so" | grep -q libasan; then
  flags+=("-fsanitize=address,undefined")
fi
expect 0 gfortran "${flags[@]}" -c "$module"
expect 0 gfortran "${flags[@]}" "$program" whet.o "${libraries[@]}" -o everything
export WHET_POISON=1 WHET_VALIDATE=0 WHET_DEVICES=cpu
expect 0 ./everything
has out "^right with $(whet --version)$"
lacks err .

on_ranks=$TEST_SOURCE_DIR/tests/support/on_ranks.sh
"$on_ranks" 1 true || skip "there is no MPI"
expect 0 "$on_ranks" 2 ./everything
