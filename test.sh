#!/usr/bin/env bash
# Installs what is missing, builds, lints and runs the tests. --full adds the slow ones.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/scripts/setup.sh"
cd "$root"

case "$*" in
  "") tests=check ;;
  --full) tests=full ;;
  *)
    say "usage: ./test.sh [--full]"
    exit 2
    ;;
esac

stage() { say "== $1 (${SECONDS} s)"; }

install_for_build
install_packages libgtest-dev libgmock-dev clang-format-19 clang-tidy-19 shellcheck gnugo
require_programs clang-format-19 clang-tidy-19 shellcheck

stage "Build"
build_preset check

for sanitizer in asan tsan; do
  stage "Tests under $sanitizer"
  build_preset "$sanitizer"
  # The sanitizers of GCC 12 crash at random where the kernel spreads addresses over 32 bits.
  setarch --addr-no-randomize ctest --preset "$sanitizer" --parallel "$(nproc)"
done

stage "Tests"
ctest --preset "$tests" --parallel "$(nproc)"

stage "Lint"
scripts/lint.sh
stage "Passed"
