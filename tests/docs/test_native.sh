#!/usr/bin/env bash
# The sources are valid. The BLAS is not shipped, so a routine with its interface stands in.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_lua() {
  if grep -q '^return k$' "$1"; then
    check_kernel "$1"
  elif is_full; then
    requires gfortran
    cp "$TEST_SOURCE_DIR/tests/docs/blas/dgemm.f" .
    touch lsame.f xerbla.f
    sed "/^-- The page's lines/r $1" "$TEST_SOURCE_DIR/tests/docs/blas/dgemm.lua" >dgemm.lua
    expect 0 whet check dgemm.lua
  fi
}

run_page
