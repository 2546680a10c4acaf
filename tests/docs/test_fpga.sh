#!/usr/bin/env bash
# The sweep and the project work in simulation, and the link configuration is as shown.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_ini() {
  example_text "$1"
}

example_c() {
  program 'enum { m = 2, n = 2, k = 2 }; float a[4], b[4], c[4]; int status = 0;' "$1" >card.c
  expect 0 cc -fsyntax-only -Werror -Igemm card.c
}

slow_page
stand_in whet small_whet.sh
EXAMPLE_BUDGET=2 run_page
