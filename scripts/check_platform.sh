#!/usr/bin/env bash
# Usage: check_platform.sh engine|arm64|windows. Builds that preset, and runs what it gives. The
# `check` preset must be built, as the opponent.
set -euo pipefail
export KIAI_DEFAULT_NET=builtin  # Not the developer's own choice.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
cd "$root"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A whole game against the native build, and a review of a file whose name and text are not ASCII.
plays_and_reviews() {
  timeout 300 build/kiai match "gtp:$* gtp --visits 2 --threads 2" builtin --visits 2 --games 1 --json |
    python3 -c 'import json, sys; sys.exit(json.load(sys.stdin)["forfeits"]["a"])'
  printf '(;CA[GB2312]SZ[9]PB[\xba\xda\xc6\xe5];B[ee];W[aa];B[cc])' >"$scratch/対局𠮷.sgf"
  (cd "$scratch" && "$@" review 対局𠮷.sgf --visits 2 --out 検討)
  grep -q 黑棋 "$scratch"/検討/対局𠮷*.html
  "$@" doctor
}

check_engine() {
  build_preset engine
  local extra
  extra=$(objdump -p build-engine/kiai | awk '/NEEDED/ && $2 !~ /^(lib(z|c|m|gcc_s|stdc..)\.|ld-)/')
  [[ -z $extra ]] || { say "The engine links more than zlib: $extra" && return 1; }
  plays_and_reviews "$root/build-engine/kiai"
  # It has a SHA-256 of its own, which match files hold.
  build-engine/kiai match nets/9x9.safetensors builtin --visits 2 --games 1 --results "$scratch/match"
  grep -q "$(sha256sum <nets/9x9.safetensors | cut -d ' ' -f 1)" "$scratch/match"
}

check_arm64() {
  scripts/cross.sh arm64
  say "Skipped: Subprocess.NamesAMissingProgram, as under QEMU posix_spawn cannot report a failure."
  ctest --preset arm64 --parallel "$(nproc)" --exclude-regex Subprocess.NamesAMissingProgram
  tar -xf build-arm64/kiai-*.tar.gz -C "$scratch" --strip-components 1
  # The oldest cores have no dot product.
  export GCONV_PATH=$root/build-arm64/libraries/usr/lib/aarch64-linux-gnu/gconv
  plays_and_reviews qemu-aarch64 -cpu cortex-a53 -L /usr/aarch64-linux-gnu "$scratch/bin/kiai"
}

check_windows() {
  if ! command -v micromamba >/dev/null; then
    say "Skipped: the Windows libraries come from conda-forge, which needs micromamba."
    return
  fi
  scripts/cross.sh windows
  local cxx
  cxx=$(x86_64-w64-mingw32-g++-posix -print-file-name=include/c++)
  clang-tidy-19 --quiet src/base/os/windows/*.cc -- --target=x86_64-w64-mingw32 -std=c++20 -Isrc \
    -DNOMINMAX -D_WIN32_WINNT=0x0A00 -isystem build-windows/headers \
    -isystem "$cxx" -isystem "$cxx/x86_64-w64-mingw32"
  install_packages wine wine64
  (cd "$scratch" && cmake -E tar xf "$root"/build-windows/kiai-*.zip && mv kiai-* kiai)
  export WINEPREFIX=$root/build-windows/wine WINEDEBUG=-all LC_ALL=C.UTF-8
  wineboot >/dev/null 2>&1
  plays_and_reviews wine "$scratch/kiai/bin/kiai.exe"
  [[ $(wine cmd /c "$(winepath -w "$scratch/kiai/start-kiai.cmd")" --help </dev/null) == *"web app"* ]]
  KIAI_WINDOWS_PROGRAM=$scratch/kiai/bin/kiai.exe build/tests/slow_tests --gtest_filter='Wine.*'
}

"check_$1"
