#!/usr/bin/env bash
# Odd paths, a decimal comma, files saved on Windows, read-only folders and closed pipes.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
decimal_comma

# A user who is not root may be unable to reach the build.
odd="$PWD/l'été (1), \$x #2"
mkdir -p "$odd"/{bin,tmp,sealed}
cp "$TEST_BUILD_DIR"/whet{,-worker} "$TEST_SOURCE_DIR/tests/support/leaks.txt" "$odd/bin"
ln -s "$odd/bin/leaks.txt" .
export LSAN_OPTIONS="suppressions='$PWD/leaks.txt':print_suppressions=0"
unset WHET_WORKER XDG_CACHE_HOME
export PATH=$odd/bin:$PATH TMPDIR=$odd/tmp WHET_DB=$odd/résultats.db WHET_CACHE=$odd/caché
export WHET_LOCK=$odd/verrou

kernel="$odd/sealed/mis à l'échelle.lua"
for file in "scale.lua:$kernel" "factor.lua:$odd/sealed/factor.lua"; do
  sed '1s/^/\xef\xbb\xbf/; s/$/\r/' "$TEST_SOURCE_DIR/tests/apps/kernels/${file%%:*}" >"${file#*:}"
done
diff <(whet show "$kernel" 2>&1) <(whet show "$TEST_SOURCE_DIR/tests/apps/kernels/scale.lua" 2>&1)
sed 's/factor \* x/factor * z/' "$kernel" >"$odd/sealed/typo.lua"
expect 2 whet show "$odd/sealed/typo.lua"
has err 'typo.lua:13: '

chmod -R a+rwX .
chmod a-w "$odd/sealed"
trap 'chmod u+w "$odd/sealed"; rm -rf "$scratch"' EXIT
whet() {
  unprivileged env -C "$odd/sealed" HOME="$odd/sealed" "${comma[@]}" whet "$@"
}

expect 0 whet tune "$kernel" --budget 1 --timeout 99.5 --json
holds '.best.validated and .best.seconds > 0 and .best.seconds < 1'
expect 0 whet export "$kernel" --out "$odd/à exporter"
has "$odd/à exporter/scale.c" '2\.5'
expect 0 cc -fopenmp -I "$odd/à exporter" "$odd/à exporter/scale.c" -o caller \
  "$TEST_SOURCE_DIR/tests/apps/kernels/caller.c"
expect 0 ./caller
[[ -z $(ls -A "$TMPDIR") ]] || fail "files were left in TMPDIR"

# Neither a compiler nor a device is lost for want of a home or a temporary folder.
expect 0 env WHET_CACHE="$PWD/other" whet targets --json
found='[.[] | select(.available) | .target, .compilers[]?.name]'
usual=$(jq -c "$found" out)
WHET_CACHE=$odd/new TMPDIR=$odd/sealed expect 0 whet targets --json
holds "$found == $usual"

expect 2 whet export "$kernel" --out new/folder
has err '^whet: new/folder: .*Permission denied'
expect 2 whet export "$kernel" --out factor.lua/folder
has err '^whet: factor.lua/folder: .*Not a directory'
expect 2 whet run "$kernel" --out .
has err 'y_out.npy: .*Permission denied'
expect 2 whet tune "$kernel" --db whet.db
has err '^whet: whet.db: .*a folder that you can write to'
WHET_CACHE='' expect 2 whet check "$kernel"
has err 'sealed/.cache/whet: .*Permission denied; set WHET_CACHE'
WHET_LOCK=lock expect 2 whet tune "$kernel" --budget 2
has err '^whet: lock: .*WHET_LOCK'

# shellcheck disable=SC2016
if unshare --mount --map-root-user true 2>/dev/null; then
  WHET_CACHE=$TMPDIR expect 2 unshare --mount --map-root-user sh -c \
    'mount -t tmpfs -o noexec,size=1m none "$TMPDIR" && whet check laplace'
  has err 'mounted noexec; set WHET_CACHE'
fi

# Results on a read-only file system can still be read.
chmod u+w "$odd/sealed"
cp "$WHET_DB" "$odd/sealed/old.db"
chmod a-w "$odd/sealed"{,/old.db}
expect 0 whet best "$kernel" --db old.db --json
holds .best.validated

# Tuning goes on when its reader has gone, or there never was one.
exec 3> >(true)
wait $!
whet tune "$kernel" --budget 2 >&3 2>&3 || fail "a closed pipe ended the run"
whet tune "$kernel" --budget 3 --json >out 2>&- <&- || fail "a closed stream ended the run"
holds '[.variants[] | [.status, .cached]] == [["ok", true], ["ok", true], ["ok", false]]'
