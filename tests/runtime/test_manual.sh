#!/usr/bin/env bash
# The examples of docs/runtime.md, built against libwhet, print what the page says.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

flags=(-Wall -Wextra -Wpedantic -Werror -I "$TEST_SOURCE_DIR/runtime" -L "$TEST_BUILD_DIR" -lwhet
  "-Wl,-rpath,$TEST_BUILD_DIR")
if grep -q '^WHET_SANITIZE:BOOL=ON' "$TEST_BUILD_DIR/CMakeCache.txt"; then
  flags+=("-fsanitize=address,undefined")
fi

extract_examples runtime
programs=0
for block in runtime/*; do
  case $block in
  *.lua | *.opencl) cp "$block" "$(head -n 1 "$block" | grep -Eo '[a-z_]+\.(lua|cl)')" ;;
  *.c)
    expect 0 cc -std=c11 "$block" "${flags[@]}" -o example
    expect 0 ./example
    [[ ! -s err ]] || fail "the library printed something"
    ((programs++)) || cp "$block" first.cpp
    ;;
  *.text) diff "$block" out || fail "the example before $block prints something else" ;;
  esac
done
((programs >= 3)) || fail "the page has only $programs programs"

if command -v c++ >/dev/null; then
  expect 0 c++ -std=c++11 first.cpp "${flags[@]}" -o example
  WHET_DEVICES=mock WHET_POISON=1 WHET_TRACE=run.json expect 0 ./example
  has out '^12 24 36 48$'
  cp run.json out
  holds 'map(select(.cat == "transfer") | .args.bytes) == [16, 16, 16]'
fi

nm --dynamic --defined-only --format=just-symbols "$TEST_BUILD_DIR/libwhet.so" | sort >exported
grep -Eo '^[a-z][a-z0-9_ ]* \*?whet_[a-z_]+\(' "$TEST_SOURCE_DIR/runtime/whet.h" |
  grep -Eo 'whet_[a-z_]+\($' | tr -d '(' | grep -vx whet_arg_of | sort >declared
diff declared exported || fail "libwhet does not export just what whet.h declares"
