#!/usr/bin/env bash
# Spaces are counted, and recordings replayed.
# shellcheck source=tests/docs/page.sh
source "$TEST_SOURCE_DIR/tests/docs/page.sh"

example_csv() {
  tee gemm_a100.csv <"$1" >gemm_h100.csv
}

slow_page
stand_in whet small_whet.sh
echo '{"ConfigurationSpace": {"TuningParameters": [{"Name": "a", "Values": "[1, 2]"}]}}' >gemm.T1.json
expect 0 whet tune gemm_f32 --threads 1

run_page
has printed 'block=64'
