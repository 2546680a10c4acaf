#!/usr/bin/env bash
# Built either way against an installation, the program prints what the page says.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_cmake() {
  mkdir project
  cp example.f90 project
  cmake_project Fortran "$1"
  expect 0 project/build/example
  example_text blocks/*.text
}

requires gfortran
install_whet
export WHET_VALIDATE=0
run_page
