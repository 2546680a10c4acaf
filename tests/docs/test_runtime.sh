#!/usr/bin/env bash
# The programs print what the page says, and the library exports just its interface.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

# builds COMPILER OPTION... FILE
builds() {
  local flags
  read -ra flags < <(pkg-config --cflags --libs whet)
  expect 0 "$@" -Wpedantic "${flags[@]}" -o example
}

example_c() {
  builds cc -std=c11 "$1"
  expect 0 ./example
  [[ ! -s err ]] || fail "the library printed something"
}

install_whet
run_page

if command -v c++ >/dev/null; then
  programs=(blocks/*.c)
  builds c++ -std=c++11 -x c++ "${programs[0]}"
  WHET_DEVICES=mock WHET_POISON=1 WHET_TRACE=run.json expect 0 ./example
  has out '^12 24 36 48$'
  cp run.json out
  holds 'map(select(.cat == "transfer") | .args.bytes) == [16, 16, 16]'
fi

nm --dynamic --defined-only --format=just-symbols "$TEST_BUILD_DIR/libwhet.so" | sort >exported
grep -Eo '^[a-z][a-z0-9_ ]* \*?whet_[a-z_]+\(' "$TEST_SOURCE_DIR/runtime/whet.h" |
  grep -Eo 'whet_[a-z_]+\($' | tr -d '(' | grep -vx whet_arg_of | sort >declared
diff declared exported || fail "libwhet does not export just what whet.h declares"
