#!/usr/bin/env bash
# The man page and the completions know all that `whet --help` does.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
# shellcheck source=apps/whet/completion/whet.bash
source "$TEST_SOURCE_DIR/apps/whet/completion/whet.bash"

# offers LINE WANTED: what bash puts in place of the last word, or of what follows its = or :.
offers() {
  COMP_LINE=$1 COMP_POINT=${#1}
  _whet whet || true
  [[ ${COMPREPLY[*]} == "$2" ]] || fail "'$1' is completed with '${COMPREPLY[*]}', not '$2'"
}

mkdir "my kernels" data
touch "my kernels/blur.lua" "my kernels/notes.txt" magic.lua
offers 'whet sw' sweep
offers 'whet help tu' tune
offers 'whet --v' --version
offers 'whet nonsense ' ''
offers 'whet tune magic_p' 'magic_per magic_per_t'
offers 'whet tune --json magic.' magic.lua
offers 'whet tune my' 'my kernels/'
offers 'whet tune my\ kernels/' 'my kernels/blur.lua'
offers 'whet tune laplace --str' --strategy
offers 'whet tune laplace --strategy exh' exhaustive
offers 'whet tune laplace --basis ' 'measured report model'
offers 'whet tune laplace --target c' 'cpu cuda'
offers 'whet tune laplace --target fpga:u28' u280
offers 'whet sweep laplace --target=cpu,op' cpu,opencl
offers 'whet export laplace --isa avx' 'avx512 avx2'
offers 'whet tune laplace --data ' ''
offers 'whet import ' ''

command -v groff >/dev/null || skip "there is no groff"
whet --manual >whet.1
expect 0 groff -man -ww -Tascii -P-cbou -rLL=400n whet.1
[[ ! -s err ]] || fail "groff warns"
mv out manual
has manual 'magic_per, magic_per_t'
commands=$(whet --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' | xargs)
[[ $commands == "tune "* ]] || fail "the help lists no commands"
offers 'whet ' "$commands"
for command in $commands; do
  whet "$command" --help >help
  sed -n 's/^Usage: //p; s/^  \(whet .*\)/\1/p' help >lines
  options=$(sed -n '/^Options:/,$s/^  \(-[^ ]*\) .*/\1/p' help | xargs)
  while read -r line; do
    expect 0 grep -F -- "$line" manual
  done <lines
  for option in $options; do
    has manual "^ +$option( |$)"
  done
  offers "whet $command -" "${options:+$options }--help"
done
