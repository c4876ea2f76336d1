#!/usr/bin/env bash
# Usage: cross.sh arm64|windows. On Debian, installs the compiler, fetches that system's libraries
# into build-TARGET/libraries, builds, and packs the portable archive there.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
target=${1:-}
libraries=$root/build-$target/libraries

# With package lists of its own, so that this system gains no architecture.
fetch_for_arm64() {
  local state=$libraries/apt package
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State::Lists=$state" -o "Dir::Cache=$state" -o Dir::State::Status=/dev/null
    -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$state/partial"
  "${apt[@]}" update
  (cd "$state" && "${apt[@]}" download libc6 zlib1g{,-dev} libzstd{1,-dev} libsqlite3-{0,dev} \
    libssl{3,-dev} libcpp-httplib{0.11,-dev} libbrotli1 libgtest-dev libgmock-dev)
  for package in "$state"/*.deb; do dpkg-deb --extract "$package" "$libraries"; done
  # This link is absolute.
  cp -P "$libraries"/lib/aarch64-linux-gnu/libz.so.1* "$libraries/usr/lib/aarch64-linux-gnu"
  ln -sf libz.so.1 "$libraries/usr/lib/aarch64-linux-gnu/libz.so"
  rm -r "$state"
}

# Debian has none of these for Windows. cpp-httplib is one header for all systems.
fetch_for_windows() {
  local create=(micromamba create --quiet --yes --no-deps --channel conda-forge)
  "${create[@]}" --prefix "$libraries" --platform win-64 zstd libsqlite 'openssl<4' vc14_runtime
  "${create[@]}" --prefix "$libraries/httplib" cpp-httplib
}

install_packages "${build_packages[@]}"
install_for_web_app
case $target in
  arm64) install_packages g++-aarch64-linux-gnu qemu-user ;;
  windows)
    install_packages g++-mingw-w64-x86-64-posix libz-mingw-w64-dev
    require_programs micromamba
    ;;
  *)
    say "usage: scripts/cross.sh arm64|windows"
    exit 2
    ;;
esac
if [[ ! -e $libraries/complete ]]; then
  rm -rf "$libraries"
  "fetch_for_$target" </dev/null >&2
  touch "$libraries/complete"
fi
build_preset "$target"
cd "$root/build-$target"
cpack >&2
