# shellcheck shell=bash
# Copies of the checkout and of a user's project, and checks of what is built from them.

# copy_checkout FOLDER: what a clone would hold, with any edits that are not yet committed.
copy_checkout() {
  mkdir -p "$1"
  find "$TEST_SOURCE_DIR" -mindepth 1 -maxdepth 1 ! -name 'build*' ! -name 'whet.db*' ! -name .git \
    -exec cp -r -t "$1" {} +
}

# commit_checkout FOLDER: such a copy, as a repository with the branch `main`.
commit_checkout() {
  export GIT_CONFIG_GLOBAL=/dev/null
  copy_checkout "$1"
  git -C "$1" init --quiet --initial-branch=main
  git -C "$1" add --all
  git -C "$1" -c user.name=test -c user.email= commit --quiet --message=Everything
}

# copy_project FOLDER
copy_project() {
  cp -r "$TEST_SOURCE_DIR/tests/install/project" "$1"
  cp "$TEST_SOURCE_DIR"/tests/apps/kernels/{scale.lua,factor.lua,caller.c} "$1"
}

# tunes WHET
tunes() {
  rm -f "${WHET_DB:-whet.db}"*
  expect 0 "$1" tune laplace --size width=64,height=32 --budget 1 --json
  holds '.best.validated and .best.basis == "measured"'
}

# calls PROJECT PROGRAM: a build of linked.c tunes its kernel, and gives the right value.
calls() {
  rm -f "${WHET_DB:-whet.db}"*
  expect 0 env -C "$1" LC_ALL=C "$2"
  has out '^whet [0-9.]+: 248\.5$'
}
