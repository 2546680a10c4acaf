#!/bin/bash
# The examples of the tutorial and of the language's reference pages work as printed.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

# Each example of these pages is a whole kernel, which later ones may require by its name.
for page in language schedules native; do
  extract_examples $page
  for block in "$page"/*.lua; do
    name=$(sed -n 's/.*whet.kernel "\(.*\)"/\1/p' "$block")
    cp "$block" "$name.lua"
    expect 0 whet check "$name.lua" --budget 1
    if grep -q 'k:schedule("fpga"' "$block"; then
      expect 0 whet check "$name.lua" --budget 1 --target fpga:u280
    fi
  done
done

extract_examples tutorial
for block in tutorial/*; do
  heading=$(head -n 1 "$block")
  file=${heading##* }
  case $block:$heading in
  *.sh:*opencl*)
    whet targets | grep 'opencl:0' >/dev/null || continue
    ;&
  *.sh:*)
    expect 0 bash -e "$block"
    cat out >>printed
    ;;
  *:"-- added to "*)
    { grep -v '^return k$' "$file" && cat "$block" && echo "return k"; } >longer
    mv longer "$file"
    ;;
  *) cp "$block" "$file" ;;
  esac
done
has printed '^3\.0 2\.0$'
has printed 'y.outer .* parallel'
