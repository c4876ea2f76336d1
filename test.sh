#!/usr/bin/env bash
# Installs what is missing, builds, runs the tests and lints. --full adds the slow ones.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/scripts/setup.sh"
cd "$root"

case "$*" in
  "") tests=check sanitizers=(asan-core) ;;
  --full) tests=full sanitizers=(asan tsan) ;;
  *)
    say "usage: ./test.sh [--full]"
    exit 2
    ;;
esac

stage() { say "== $1 (${SECONDS} s)"; }

install_for_build
install_packages libgtest-dev libgmock-dev clang-format-19 clang-tidy-19 shellcheck gnugo \
  goban-original-games libboost-context-dev flake8 mypy libclang-19-dev llvm-19-dev \
  ocl-icd-libopencl1 pocl-opencl-icd pkgconf groff-base zsh fish pybind11-dev python3-dev \
  python3-numpy python3-pytest python3-torch
install_for_training
fetch_nats_server
command -v chromium >/dev/null || install_packages chromium
require_programs clang-format-19 clang-tidy-19 shellcheck flake8 mypy npm
npm ci --prefix tests/clients --ignore-scripts --no-audit --no-fund --loglevel error
install_web_packages

stage "Build"
build_preset "$tests"

# GCC 12's sanitizers crash at random where the kernel spreads addresses over 32 bits. Some
# containers forbid turning that off.
fixed_addresses=(setarch --addr-no-randomize)
"${fixed_addresses[@]}" true 2>/dev/null || fixed_addresses=()

for sanitizer in "${sanitizers[@]}"; do
  stage "Tests under $sanitizer"
  build_preset "$sanitizer"
  "${fixed_addresses[@]}" ctest --preset "$sanitizer" --parallel "$(nproc)"
done

stage "Tests"
ctest --preset "$tests" --parallel "$(nproc)"

stage "The static site"
scripts/check_site.sh "$@"

if [[ $tests == full ]]; then
  stage "TensorBoard"
  if command -v micromamba >/dev/null; then
    # TensorBoard 2.20 imports pkg_resources, which later setuptools lack.
    fetch_from_conda "$root/build/tensorboard" tensorboard 'setuptools<81'
    scripts/check_tensorboard.py build/kiai build/tensorboard/bin/tensorboard
  else
    say "Skipped: TensorBoard comes from conda-forge, which needs micromamba."
  fi
  stage "Fuzzing"
  scripts/fuzz.sh 30
  stage "Each file alone, with link-time checks"
  build_preset lto
  stage "Other versions"
  scripts/check_versions.sh
  for platform in engine arm64 windows; do
    stage "The $platform build"
    scripts/check_platform.sh "$platform"
  done
  stage "Packages"
  scripts/check_packages.sh
  stage "The Python wheel"
  scripts/check_wheel.sh
fi

stage "Lint"
scripts/lint.sh
stage "Passed"
