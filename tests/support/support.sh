# shellcheck shell=bash
# What every test script sources. It then runs in a scratch folder, whose name holds a space, with a
# database and a cache of its own, and with the programs just built first on its PATH.
set -euo pipefail

scratch=$(mktemp -d "${TMPDIR:-/tmp}/whet test.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export WHET_DB=$scratch/whet.db WHET_CACHE=$scratch/cache WHET_LOCK=$scratch/lock
[[ ! ${TEST_SHARES_CACHE:-} ]] || WHET_CACHE=${WHET_TEST_CACHE:-$WHET_CACHE}
export WHET_ROOFLINE=0 # measuring it would add a second to many a run
export PATH=$TEST_BUILD_DIR:$PATH

fail() {
  echo "${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: $*" >&2
  tail -n 40 "$scratch/out" "$scratch/err" >&2 || true
  exit 1
}

skip() {
  echo "skipped: $*"
  exit 77
}

# expect STATUS COMMAND...: leaves the command's output in the files `out` and `err`.
expect() {
  local wanted=$1 status=0
  shift
  "$@" >"$scratch/out" 2>"$scratch/err" || status=$?
  ((status == wanted)) || fail "'$*' ended with status $status, not $wanted"
}

# has FILE PATTERN and lacks FILE PATTERN, for extended regular expressions.
has() {
  grep -Eq -- "$2" "$1" || fail "no '$2' in $1"
}

lacks() {
  ! grep -Eq -- "$2" "$1" || fail "'$2' in $1"
}

# holds FILTER: the JSON in `out` satisfies a jq filter.
holds() {
  jq -e "$1" "$scratch/out" >/dev/null || fail "the output does not satisfy: $1"
}

# unprivileged COMMAND...: as a user whom permissions bind.
unprivileged() {
  ((EUID != 0)) || set -- setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
  "$@"
}

# decimal_comma: makes a locale that writes 2,5, and sets `comma` to the variables that choose it.
decimal_comma() {
  localedef -i de_DE -f ISO-8859-1 "$scratch/de_DE" || skip "there are no locales"
  comma=("LOCPATH=$scratch" LC_ALL=de_DE)
  [[ $(env "${comma[@]}" locale decimal_point) == , ]] || fail "the locale has no comma"
}
