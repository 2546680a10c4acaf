#!/usr/bin/env bash
# Lists the examples that their pages' tests leave out on this machine, and is then skipped itself.
# shellcheck source=tests/docs/blocks.sh
source "$TEST_SOURCE_DIR/tests/docs/blocks.sh"
shopt -s nullglob

left_out=0
for page in "$TEST_SOURCE_DIR"/docs/*.md; do
  extract_blocks "$page" "${page##*/}"
  for block in "${page##*/}"/*; do
    can_run "$block" || { echo "$block needs $(needs_of "$block")" && ((++left_out)); }
  done
done
((left_out == 0)) || skip "this machine cannot run $left_out examples"
