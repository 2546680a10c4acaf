# shellcheck shell=bash
# What the tests of installations share. They see no whet but the one that they install.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
# shellcheck source=tests/install/copies.sh
source "$TEST_SOURCE_DIR/tests/install/copies.sh"
PATH=${PATH#"$TEST_BUILD_DIR:"}
unset WHET_WORKER
export WHET_CC=gcc CMAKE_GENERATOR=Ninja
