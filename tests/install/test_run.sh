#!/usr/bin/env bash
# What `run` installs, and what it says when it cannot, among stand-ins for apt, sudo and CMake.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
unset WHET_INSTALL

mkdir "mon dépôt" bin
cp "$TEST_SOURCE_DIR/run" "mon dépôt"
for program in bash env dirname readlink mkdir flock nproc touch sed awk grep xargs sort echo true; do
  ln -s "$(type -P $program)" bin
done

# stand_in NAME: takes the script from standard input.
stand_in() {
  cat <(echo '#!/bin/bash') - >"bin/$1"
  chmod +x "bin/$1"
}
stand_in dpkg-query <<<"sed 's/$/ installed/' installed"
stand_in apt-cache <<'END'
printf 'Package: %s\n' "${@:3}" | grep -vFf unknown
END
stand_in apt-get <<'END'
[[ $1 != --simulate ]] || exec sed 's/.*/Remv & [1.0]/' displaced
[[ $* != *' install '* ]] || printf '%s\n' "$@" | sed '1,/--no-install-recommends/d' >>installed
END
stand_in sudo <<<'[[ ! -e no-sudoer ]] && echo "$*" >>sudo.log && exec "$@"'
stand_in cmake <<<'[[ ! -e incomplete ]]'
mkdir "mon dépôt/build"
cp "$(type -P echo)" "mon dépôt/build/whet"
touch installed unknown displaced
chmod -R a+rwX .

# call STATUS ARGUMENTS...
call() {
  expect "$1" unprivileged env PATH="$PWD/bin" "mon dépôt/run" "${@:2}"
}

# adds PACKAGES ARGUMENTS...: to those of a first run.
adds() {
  cat first >installed
  call 0 "${@:2}"
  [[ $(grep -vxFf first installed | xargs) == "$1" ]] || fail "'${*:2}' does not install '$1'"
}

call 0 tune magic_per
has out '^tune magic_per$'
has err '^run: installing gcc .* libomp-19-dev with sudo$'
has sudo.log 'apt-get .* install .*liblua5.4-dev'
lacks installed 'opencl|fortran|g\+\+|papi|mpi|blas|cmocka|chromium'
cp installed first

adds "" export magic_per --out tuned
lacks err installing
opencl="ocl-icd-opencl-dev pocl-opencl-icd"
adds "$opencl" tune laplace --target opencl:1
adds "$opencl" sweep laplace --target=cpu,opencl
adds "$opencl" import blur.cl --out blur.lua
adds "$opencl g++" sweep laplace --target opencl,fpga:u280
adds gfortran export laplace --lang=fortran --out here
adds libpapi-dev tune laplace --counters energy,PAPI_L2_TCM
echo 'k:native("fortran", {file = "old.f90"})' >"my kernel.lua"
adds gfortran tune "my kernel.lua"
OMPI_COMM_WORLD_SIZE=2 adds "libopenmpi-dev openmpi-bin" tune laplace
adds "valgrind gfortran" install fortran valgrind
WHET_INSTALL=0 adds "" tune laplace --target opencl

# The manual lists each feature's packages.
sed -n 's/^| .\([a-z]*\). | .* | \([a-z][-a-z0-9+., ]*\) |$/\1 \2/p' "$TEST_SOURCE_DIR/docs/install.md" |
  tr -d , >documented
has documented '^mpi '
while read -r feature packages; do
  : >installed
  call 0 install "$feature"
  [[ $(xargs <installed) == "$packages" ]] || fail "the manual is wrong about '$feature'"
done <documented

# A release that lacks one package still gets the others.
: >installed
echo clang-19 >unknown
echo libomp-14-dev >displaced
call 0 tune magic_per
has installed '^cmake$'
has err '^run: that removes libomp-14-dev$'
has err '^  apt-get install --no-install-recommends clang-19$'
has out '^tune magic_per$'
call 2 install

# Neither a user whom sudo refuses nor one without it is left guessing.
touch no-sudoer incomplete
for _ in refused absent; do
  : >installed
  rm -f "mon dépôt/build/configured"
  call 2 tune magic_per
  has err 'Ask an administrator'
  has err '^  apt-get install --no-install-recommends gcc .*liblua5.4-dev'
  [[ ! -s installed && ! -s out ]] || fail "it went on"
  rm -f bin/sudo
done

rm bin/apt-get
call 2 tune magic_per --lang fortran
has err '^  the libraries Lua 5.4, SQLite 3'
has err '^  gfortran$'
lacks err 'apt-get|OpenCL'

chmod a-w "mon dépôt/build"
call 2 tune magic_per
has err 'cannot build in .*mon dépôt/build'
chmod u+w "mon dépôt/build"
