#!/usr/bin/env bash
# Usage: cross.sh arm64|windows|browser. On Debian, installs the compiler, fetches that system's
# libraries into build-TARGET/libraries, builds, and packs the portable archive there. For browsers
# it writes the static site, build-browser/site.
set -euo pipefail
shopt -s extglob
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
target=${1:-}
libraries=$root/build-$target/libraries

# With package lists of its own, so that this system gains no architecture.
fetch_for_arm64() {
  local state=$libraries/apt package
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o Dir::State::Status=/dev/null
    -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$state"/{lists,archives}/partial
  "${apt[@]}" update
  # libcurl comes with all that it links.
  "${apt[@]}" install --yes --download-only --no-install-recommends -o Debug::NoLocking=1 libcurl4
  (cd "$state/archives" && "${apt[@]}" download libcurl4-openssl-dev zlib1g-dev libzstd-dev \
    libsqlite3-{0,dev} libssl-dev libuchardet{0,-dev} libgtest-dev libgmock-dev)
  for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$libraries"; done
  # The toolchain file names one folder of libraries.
  cp -P "$libraries"/lib/aarch64-linux-gnu/lib{com_err,keyutils,z}.so.* \
    "$libraries/usr/lib/aarch64-linux-gnu"
  # This link is absolute.
  ln -sf libz.so.1 "$libraries/usr/lib/aarch64-linux-gnu/libz.so"
  rm -r "$state"
}

# Unpacks Debian's source of each package, into a folder of that name among the libraries.
fetch_debian_sources() {
  local state=$libraries/apt mirror suite package
  local apt=(apt-get -qq -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state"
    -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/none"
    -o "APT::Sandbox::User=$(id -un)")
  # shellcheck source=/dev/null
  suite=$(source /etc/os-release && echo "$VERSION_CODENAME")
  # shellcheck disable=SC2016  # For apt to expand.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' "Release: $suite" 'Origin: Debian' | sed -n 1p)
  mkdir -p "$state"/{lists/partial,none}
  echo "deb-src $mirror $suite main" >"$state/sources.list"
  "${apt[@]}" update
  (cd "$state" && "${apt[@]}" source --download-only "$@")
  for package in "$@"; do
    mkdir "$libraries/$package"
    tar -xf "$state/$package"_*.orig.tar.@(gz|bz2|xz) -C "$libraries/$package" --strip-components 1
  done
  rm -r "$state"
}

# Neither Debian nor conda-forge has uchardet for Windows, so this builds Debian's source.
build_uchardet_for_windows() {
  local source=$libraries/uchardet
  fetch_debian_sources uchardet
  cmake -S "$source" -B "$source/build" -G Ninja --log-level=ERROR -Wno-deprecated \
    --toolchain "$root/cmake/toolchains/windows.cmake" --install-prefix "$libraries/Library" \
    -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix -DCMAKE_BUILD_TYPE=Release \
    -DBUILD_SHARED_LIBS=OFF -DBUILD_BINARY=OFF
  cmake --build "$source/build" --target install
  rm -r "$source"
}

# Debian has none of these for Windows. The second line has libcurl and what it links.
fetch_for_windows() {
  fetch_from_conda "$libraries" --no-deps --platform win-64 zstd libsqlite 'openssl<4' vc14_runtime \
    libcurl libssh2 libpsl icu libzlib
  build_uchardet_for_windows
}

# Emscripten would download its own zlib from GitHub.
fetch_for_browser() {
  fetch_from_conda "$libraries/headers" --no-deps fmt
  fetch_debian_sources zlib uchardet
}

install_packages "${build_packages[@]}"
install_for_web_app
options=()
case $target in
  arm64) install_packages g++-aarch64-linux-gnu qemu-user ;;
  windows)
    install_packages g++-mingw-w64-x86-64-posix libz-mingw-w64-dev
    require_programs micromamba
    cuda=$root/build-windows/cuda
    [[ -e $cuda/bin/nvcc ]] || fetch_from_conda "$cuda" "${cuda_packages[@]}"
    options=("-DKIAI_NVCC=$cuda/bin/nvcc")
    ;;
  browser)
    install_packages libfast-float-dev
    # Debian 12's Emscripten is too old for C++20's library.
    require_programs micromamba npm python3
    emscripten=$root/build-browser/emscripten
    [[ -e $emscripten/bin/emcc ]] || fetch_from_conda "$emscripten" emscripten=4.0.9
    ;;
  *)
    say "usage: scripts/cross.sh arm64|windows|browser"
    exit 2
    ;;
esac
if [[ ! -e $libraries/complete ]]; then
  rm -rf "$libraries"
  "fetch_for_$target" </dev/null >&2
  touch "$libraries/complete"
fi
build_preset "$target" "${options[@]}"
cd "$root/build-$target"
if [[ $target == browser ]]; then say "The site is in $PWD/site"; else cpack >&2; fi
