#!/usr/bin/env bash
# A copy of the checkout installs in a home folder, and programs build against it.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_cmake() {
  mkdir -p project
  cp program.c project
  if grep -q FetchContent "$1"; then
    fetches "$1"
  else
    CMAKE_PREFIX_PATH=~/.local cmake_project C <(echo 'add_executable(program program.c)') "$1"
    calls . project/build/program
  fi
}

# It only configures, as install/fetched builds such a project.
fetches() {
  commit_checkout repository
  sed -i -e "/^find_package/{r $1" -e 'd}' project/CMakeLists.txt
  expect 0 cmake -S project -B project/fetched -G Ninja -DWHET_URL="file://$PWD/repository"
  expect 0 ninja -C project/fetched -t commands program
  has out ' -o program .*libwhet\.so'
}

slow_page
requires git
# shellcheck source=tests/install/copies.sh
source "$TEST_SOURCE_DIR/tests/install/copies.sh"
make_home
copy_checkout .
unset WHET_WORKER
cp tests/install/project/linked.c program.c
cp tests/apps/kernels/{scale,factor}.lua .

# Optimising would double the time, and show no more.
CMAKE_BUILD_TYPE=None run_page
rm -r build
calls . ./a.out
