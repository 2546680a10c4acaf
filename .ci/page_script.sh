#!/usr/bin/env bash
# Checks the report's JavaScript for wrong types, unknown names and dead code. Debian's ESLint is
# too old to parse it, and TypeScript's compiler is not.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../autotune/report/page"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The page joins the files into one module. `places` has the file and line of each of its lines.
mapfile -t scripts < <(sed -n 's/^@\(.*\.js\)$/\1/p' page.html)
diff <(printf '%s\n' *.js) <(printf '%s\n' "${scripts[@]}" | sort)
awk '{ print FILENAME ":" FNR }' "${scripts[@]}" >"$scratch/places"
cat "${scripts[@]}" <(echo 'export {};') >"$scratch/page.js"

cd "$scratch"
tsc --allowJs --checkJs --noEmit --target es2022 --skipLibCheck --noUnusedLocals \
  --noUnusedParameters --noImplicitReturns --noFallthroughCasesInSwitch \
  --allowUnreachableCode false page.js |
  awk -F '[(,]' 'NR == FNR { places[NR] = $0; next } { sub(/^page\.js\([0-9,]*\)/, places[$2]) } 1' places -
