# shellcheck shell=bash
# What the test of a page sources: tests/docs/test_NAME.sh is that of docs/NAME.md. `run_page` takes
# the fenced blocks in order, and hands each, as a file, to the function `example_LANGUAGE`. A block
# for which there is none fails the test, unless its first line names a file, as `-- blur.lua` does,
# that another block uses. One that needs hardware has a line such as `<!-- needs cuda -->` before it.
# shellcheck source=tests/docs/blocks.sh
source "$TEST_SOURCE_DIR/tests/docs/blocks.sh"
unset WHET_DB
export OMP_WAIT_POLICY=passive WHET_DEVICES=cpu

page=${0##*/test_}
page=$TEST_SOURCE_DIR/docs/${page%.sh}.md

is_full() {
  [[ ${WHET_TEST_FULL:-} == 1 ]]
}

requires() {
  local program
  for program; do
    command -v "$program" >/dev/null || skip "there is no $program"
  done
}

# stand_in NAME SCRIPT: a script of this folder takes a program's place.
stand_in() {
  mkdir "$scratch/for $1"
  ln -s "$TEST_SOURCE_DIR/tests/docs/$2" "$scratch/for $1/$1"
  PATH="$scratch/for $1:$PATH"
}

# Gives the examples a home folder of their own. A shell would split pkg-config's flags at the space
# in the name of the scratch folder.
make_home() {
  scratch_home=$(mktemp -d)
  trap 'rm -rf "$scratch" "$scratch_home"' EXIT
  HOME=$scratch_home
}

# Installs this build where pkg-config and CMake find it, and makes warnings errors.
install_whet() {
  make_home
  expect 0 cmake --install "$TEST_BUILD_DIR" --prefix "$HOME"
  local description
  description=$(find "$HOME" -name whet.pc)
  export PKG_CONFIG_PATH=${description%/*} CMAKE_PREFIX_PATH=$HOME LDFLAGS=
  if grep -q '^WHET_SANITIZE:BOOL=ON' "$TEST_BUILD_DIR/CMakeCache.txt"; then
    LDFLAGS=-fsanitize=address,undefined
  fi
  sed -i "s/^Cflags:/& -Wall -Wextra -Werror/; s/^Libs:/& $LDFLAGS/" "$description"
}

# Prints the name of the file that a block is, and fails if it has none.
name_of() {
  sed -En '1s,^(--|//|!|#) ([A-Za-z_]+\.[a-z0-9]+)$,\2,p' "$1" | grep .
}

# A shell's commands add what they print to the file `printed`.
run_commands() {
  expect 0 bash -e "$1"
  cat out >>printed
}

example_sh() {
  run_commands "$1"
}

example_text() {
  diff "$1" out || fail "the example before $1 prints something else"
}

# Prints the function that takes a block.
handler_of() {
  local name handler=example_${1##*.}
  if name=$(name_of "$1") && [[ $name == CMakeLists.txt || $(grep -lF "$name" "${1%/*}"/* | wc -l) -gt 1 ]]; then
    handler=save
  fi
  declare -F "$handler"
}

save() {
  cp "$1" "$(name_of "$1")"
}

# Fails unless each block will be taken. It costs nothing, so it is done for slow pages too.
check_page() {
  local block
  extract_blocks "$page" blocks
  for block in blocks/*; do
    handler_of "$block" >/dev/null || fail "nothing runs the example at line ${block#*/} of $page"
  done
}

# What follows is for the full run.
slow_page() {
  is_full && return
  check_page
  skip "this is for the full run"
}

run_page() {
  local block
  check_page
  for block in blocks/*; do
    if can_run "$block"; then
      "$(handler_of "$block")" "$block"
    else
      echo "skipped: line ${block#*/} needs $(needs_of "$block")"
    fi
  done
}

# program DECLARATIONS BLOCK: prints a program in C around a fragment that sets `status`.
program() {
  grep '^#' "$2" || true
  echo "int main(void) { $1"
  grep -v '^#' "$2"
  echo "return status; }"
}

# cmake_project LANGUAGE FILE...: builds, in `project`, the lines of those files.
cmake_project() {
  mkdir -p project
  printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' "project(example $1)" |
    cat - "${@:2}" >project/CMakeLists.txt
  expect 0 cmake -S project -B project/build -G Ninja
  expect 0 cmake --build project/build
}

# check_kernel BLOCK: a whole kernel, which later ones may require by its name.
check_kernel() {
  local name
  name=$(sed -n 's/.*whet.kernel "\(.*\)"/\1/p' "$1")
  cp "$1" "$name.lua"
  expect 0 whet check "$name.lua" --budget 1
  if grep -q 'k:schedule("fpga"' "$1"; then
    expect 0 whet check "$name.lua" --budget 1 --target fpga:u280
  fi
}

# Makes `./run` that of the checkout, which must have made this build.
link_run() {
  [[ $TEST_BUILD_DIR -ef $TEST_SOURCE_DIR/build ]] || skip "./run would build in another folder"
  ln -s "$TEST_SOURCE_DIR/tests/docs/small_run.sh" run
}
