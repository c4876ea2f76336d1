#!/usr/bin/env bash
# Usage: check_site.sh [--full]. Builds the static site, and visits it in Chromium. --full adds the
# unit tests in WebAssembly, the app's own tests, faults, Firefox and WebKit. The `check` preset must
# be built, and the web app's packages installed.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
cd "$root"
if ! command -v micromamba >/dev/null; then
  say "Skipped: Emscripten comes from conda-forge, which needs micromamba."
  exit
fi

scripts/cross.sh browser
node web/site/test/visit.test.js
[[ ${1:-} == --full ]] || exit 0

cmake --build build-browser --target browser_tests --parallel "$(nproc)"
ctest --preset browser
sysroot=$(echo build-browser/emscripten/lib/emscripten-*/cache/sysroot)
clang-tidy-19 --quiet src/base/os/browser/*.cc src/browser/main/*.cc tests/browser/*.cc -- \
  --target=wasm32-unknown-emscripten --sysroot="$sysroot" -std=c++20 -fwasm-exceptions -pthread \
  -Isrc -Itests -isystem build-browser/headers -isystem "$sysroot/include/compat" \
  -isystem /usr/src/googletest/googletest/include -isystem build-browser/libraries/zlib \
  -D_LIBCPP_ENABLE_EXPERIMENTAL -DKIAI_MOST_CORES=8

for subject in play library study; do KIAI_TEST_SITE=1 node "web/test/$subject.test.js"; done
for subject in device storage update nets; do node "web/site/test/$subject.test.js"; done

install_packages firefox-esr webkit2gtk-driver xvfb xauth
# Debian 12 has no geckodriver.
gecko=$root/build-browser/geckodriver
[[ -e $gecko/bin/geckodriver ]] || fetch_from_conda "$gecko" geckodriver
PATH=$PATH:$gecko/bin node web/site/test/browsers.test.js
