#!/usr/bin/env bash
# Takes mpirun's place for the manual's examples, and keeps their ranks on this machine.
set -euo pipefail
PATH=${PATH/"${0%/*}:"/}
ranks=$2
shift 2
while [[ $1 == --map-by || $1 == --bind-to ]]; do
  shift 2
done
exec "$TEST_SOURCE_DIR/tests/support/on_ranks.sh" "$ranks" "$@"
