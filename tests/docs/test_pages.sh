#!/usr/bin/env bash
# Each page with examples has a test, links lead somewhere, and the manual names all that whet offers.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
docs=$TEST_SOURCE_DIR/docs

outside_blocks() {
  awk '/^```/ { inside = !inside; next } !inside' "$1"
}

for page in "$docs"/*.md "$docs/../README.md"; do
  name=$(basename "$page" .md)
  if grep -q '^```' "$page"; then
    has "$TEST_SOURCE_DIR/tests/docs/test_${name,,}.sh" '\<run_page$'
  fi
  outside_blocks "$page" >"$name.prose"
  lacks "$name.prose" '^(    | +```|~~~)' # an example that no test would see
  sed -n 's/^#\+ //p' "$name.prose" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' >"$name.anchors"
  [[ $name == README ]] || has "$docs/../README.md" "\(docs/$name\.md\)"
done

for page in "$docs"/*.md "$docs/../README.md"; do
  name=${page##*/}
  while IFS='#' read -r file anchor; do
    file=${file:-$name}
    [[ -e ${page%/*}/$file ]] || fail "$name links to $file, which is not there"
    file=${file##*/}
    [[ ! $anchor ]] || grep -qx "$anchor" "${file%.md}.anchors" || fail "$name: $file has no #$anchor"
  done < <(grep -oP '\]\(\K(?!https:)[^)]*' "${name%.md}.prose")
done

# Commands, options, functions of the language, variables and passes.
whet --help >help
mapfile -t commands < <(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' help)
for command in "${commands[@]}"; do
  has command-line.prose "^\| .${command}[ \`]"
  whet "$command" --help >>help
done
(
  cd "$TEST_SOURCE_DIR"
  grep -oP '^  \K--?[a-zA-Z]+' "$scratch/help"
  grep -oP '^---@field \K\w+(?= (fun|whet\.(Function|Comparison|Declare)))' dsl/lua/whet/meta.lua
  grep -rhoP --include='*.c' 'getenv\("\KWHET_\w+' apps/whet autotune backends dsl runtime
  grep -oP '^ +\{"\K\w+' core/lower/lower.c
) >offered
cat ./*.prose | tr '\n' ' ' | grep -oP '\x60[^\x60]+\x60' | grep -oP -- '-*\w+' >named
expect 1 grep -vxFf named offered

# The pages' tests fail for an example that nothing runs, a file that nothing uses, and wrong output.
mkdir -p other/docs
ln -s "$TEST_SOURCE_DIR/tests" other
# shellcheck disable=SC2016
echo 'source "$TEST_SOURCE_DIR/tests/docs/page.sh"; run_page' >test_sample.sh
refuses() {
  printf '%b\n' "${1//\'/\`\`\`}" >other/docs/sample.md
  TEST_SOURCE_DIR=$PWD/other expect 1 bash ./test_sample.sh
  has err "$2"
}
refuses "'c\nint x;\n'" 'nothing runs the example at line 0001.c'
refuses "'c\n// x.c\nint x;\n'" 'nothing runs'
refuses "'sh\necho 1\n'\n'text\n2\n'" 'prints something else'
refuses "<!-- needs time -->\n'sh\nfalse\n'" 'neither a device nor slurm'
