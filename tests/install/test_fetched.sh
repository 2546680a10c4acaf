#!/usr/bin/env bash
# A project clones whet from a git URL through FetchContent, and builds against it. What it then
# installs works with the repository, the clone and the build all gone.
# shellcheck source=tests/install/support.sh
source "$TEST_SOURCE_DIR/tests/install/support.sh"
command -v git >/dev/null || skip "there is no git"

commit_checkout "dépôt de whet"

# Optimising would double the time, and show no more.
project="projet déjà vu"
copy_project "$project"
expect 0 cmake -S "$project" -B "$project/build" -DWHET_URL="file://$PWD/dépôt de whet" \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-ffast-math -DCMAKE_C_VISIBILITY_PRESET=hidden \
  -DCMAKE_UNITY_BUILD=ON
expect 0 cmake --build "$project/build" --parallel 2
expect 0 "$project/build/saxpy"
calls "$project" build/linked

# It has left the project's own settings alone.
has "$project/build/CMakeCache.txt" '^CMAKE_BUILD_TYPE:STRING=None$'
expect 0 ninja -C "$project/build" -t commands linked
has out '-ffast-math .*-fno-fast-math .*whet-src/autotune/'
grep ' -o CMakeFiles/linked.dir/' out >compiling || fail "linked.c is not compiled"
lacks compiling '-Wshadow|_GNU_SOURCE|-std='
expect 0 find "$project/build" -name 'CPack*' -o -name 'CTest*' -o -name whet-bench
[[ ! -s out ]] || fail "it has made more than the project needs"

expect 0 cmake --install "$project/build" --prefix "$PWD/installé ici"
rm -rf "dépôt de whet" "$project/build"
tunes "installé ici/bin/whet"
libraries=$(dirname "$(find "installé ici" -name libwhet.so)")
expect 0 gcc "$project/linked.c" -o "$project/linked" -I "installé ici/include" -L "$libraries" -lwhet
LD_LIBRARY_PATH=../$libraries calls "$project" ./linked
