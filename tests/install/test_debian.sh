#!/usr/bin/env bash
# In a minimal Debian, the README's commands work for a user with sudo, and the .deb names all
# that it needs. It takes minutes, and fetches from the mirror that this machine's apt uses.
# shellcheck source=tests/install/support.sh
source "$TEST_SOURCE_DIR/tests/install/support.sh"
[[ ${WHET_TEST_FULL:-} == 1 ]] || skip "this is for the full run"
((EUID == 0)) || skip "only root can make a system"
command -v debootstrap >/dev/null || skip "there is no debootstrap"

# In namespaces of its own, whatever a command mounts or starts ends with it.
apart=(unshare --mount --pid --fork --kill-child)
"${apart[@]}" true || skip "there are no namespaces"

release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2016
apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' \
  'Created-By: Packages' | sort -u >sources.list
mirror=$(awk -v release="$release" '$3 == release { print $2; exit }' sources.list)
[[ $mirror ]] || skip "apt knows no mirror of Debian"

# debootstrap cannot work in a path that holds a space.
systems=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch" "$systems"' EXIT
expect 0 "${apart[@]}" debootstrap --variant=minbase --include=sudo "$release" "$systems/source" "$mirror"
cp sources.list "$systems/source/etc/apt"
cp /etc/hosts "$systems/source/etc"
rm -rf "$systems/source/var/lib/apt/lists/"*
expect 0 chroot "$systems/source" useradd --create-home user
echo 'user ALL=(ALL) NOPASSWD: ALL' >"$systems/source/etc/sudoers.d/user"
cp -a "$systems/source" "$systems/package"

# inside SYSTEM COMMAND: as the user, with nothing of this machine's environment.
inside() {
  # shellcheck disable=SC2016
  expect 0 "${apart[@]}" bash -ec 'mount --bind "$0" "$0"; mount -t proc proc "$0/proc"
    mount --bind -o ro /sys "$0/sys"
    exec env -i "$(command -v chroot)" "$0" /bin/su --login user --command "$1"' "$systems/$1" "$2"
  cat err out
}

copy_checkout "$systems/source/home/user/mon dépôt"
chroot "$systems/source" chown -R user: /home/user
mapfile -t commands < <(sed -n '/^\.\/run \(tune\|export\) /p' "$TEST_SOURCE_DIR/README.md")
inside source "cd 'mon dépôt' && ${commands[0]}"
has err '^run: installing .* with sudo$'
has out 'winner'
inside source "cd 'mon dépôt' && ${commands[1]}"
lacks err 'installing|missing'
has "$systems/source/home/user/mon dépôt/tuned/magic_per.c" 'measured'
inside source "dpkg-query --show | cut -f 1 | grep -cE 'opencl|fortran|mpi[0-9-]|blas|cmocka' || true"
has out '^0$'

expect 0 cpack --config "$TEST_BUILD_DIR/CPackConfig.cmake" -G DEB -B "$PWD/packages"
cp packages/whet_*.deb "$systems/package/tmp/whet.deb"
copy_project "$systems/package/home/user/project"
inside package "sudo apt-get -qq update &&
  sudo DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends /tmp/whet.deb >/dev/null"
inside package "whet tune magic_per --budget 3"
has out 'winner'
inside package "cc project/linked.c -o linked -lwhet && cd project && WHET_DB=../whet.db ../linked"
has out ': 248\.5$'
