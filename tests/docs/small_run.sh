#!/usr/bin/env bash
# Takes the place of `./run` for the manual's examples, and calls it with smaller settings.
set -euo pipefail
export WHET_INSTALL=0
run=$TEST_SOURCE_DIR/run

case $1 in
test) ;; # which is what runs this
tune) exec "$run" "$@" --budget 1 ;;
bigdft) exec "$run" "${@/#64/32}" --budget 0 ;;
specfem) exec "$run" "$@" --elements 9 --budget 0 ;;
*) exec "$run" "$@" ;;
esac
