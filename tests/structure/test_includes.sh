#!/usr/bin/env bash
# Dependencies point one way: a file includes only what lies in its own layer or in one below.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"

# The lowest first. A file belongs to the longest folder that holds it. Folders on one line may
# use each other; those joined by `|` lie side by side, and may not.
cat >layers <<'END'
core/base
core/ir
core/analysis
core
core/schedule
core/lower | core/parts
core/print
dsl/t1 | backends/system
dsl | backends | backends/ranks
dsl/import | autotune/space
autotune/search | autotune/data
autotune/database
autotune/counters
autotune/worker | autotune/formats
autotune/measure
autotune
autotune/report
runtime
apps
tests
END

# Prints each include that points the wrong way. Its input is lines of FILE:#include "HEADER".
check() {
  awk -F'[:"]' '
    function part(path) {
      while (sub(/\/[^\/]*$/, "", path) && !(path in level)) continue
      return path
    }
    FNR == NR {
      for (i = split($0, sides, / \| /); i > 0; i--)
        for (j = split(sides[i], folders, " "); j > 0; j--) {
          level[folders[j]] = FNR
          side[folders[j]] = i
        }
      next
    }
    $3 ~ /\// {
      from = part($1); to = part($3)
      if (!(from in level) || !(to in level) || level[to] > level[from] ||
          (level[to] == level[from] && side[to] != side[from]) ||
          (from ~ /^(dsl|backends)/ && to ~ /^(dsl|backends)/ && substr(from, 1, 3) != substr(to, 1, 3)))
        print $1 " includes " $3
    }' layers -
}

printf '%s\n' 'core/ir/a.c:#include "core/lower/b.h"' 'dsl/a.c:#include "backends/system/b.h"' \
  'autotune/data/a.c:#include "autotune/search/b.h"' 'dsl/a.c:#include "core/ir/b.h"' | check >out
(($(wc -l <out) == 3)) || fail "the check does not see what it should"

(cd "$TEST_SOURCE_DIR" &&
  grep -r --include='*.[ch]' '^#include "' core dsl backends autotune runtime apps tests) >includes
check <includes >out
[[ ! -s out ]] || fail "some includes point up"

sed -n 's/^\([^:]*\.h\):#include "\(.*\)".*/\1 \2/p' includes | tsort >/dev/null 2>err ||
  fail "some headers include each other"

# The core knows the C library alone.
grep -rh --include='*.[ch]' '^#include <' "$TEST_SOURCE_DIR/core" >out
lacks out '<(lua|lauxlib|jansson|sqlite3|hwloc|xxhash|mpi|CL/|cuda|libxml)'
