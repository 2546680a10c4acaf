#!/usr/bin/env bash
# The fuzzer builds, and runs for a few seconds.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_sh() {
  sed -i 's/-max_total_time=[0-9]*/-max_total_time=5/' "$1"
  run_commands "$1"
}

slow_page
requires clang-19
compgen -G "$(clang-19 -print-resource-dir)/lib/*/libclang_rt.fuzzer*" >/dev/null ||
  skip "there is no libFuzzer, which './run install fuzz' adds"
# shellcheck source=tests/install/copies.sh
source "$TEST_SOURCE_DIR/tests/install/copies.sh"
copy_checkout .

CMAKE_BUILD_TYPE=None run_page
has err '^Done [0-9]+ runs'
