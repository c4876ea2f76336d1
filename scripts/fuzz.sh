#!/usr/bin/env bash
# Usage: fuzz.sh SECONDS [TARGET...]. Runs each libFuzzer target (by default all of them) that long
# under ASan and UBSan. Corpora, logs and failing inputs stay in build-fuzz/.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

seconds=${1:?usage: fuzz.sh SECONDS [TARGET...]}
shift
(($# > 0)) || set -- sgf tree gib ngf ugf gtp json net games chunk experiment upload

install_packages clang-19 libclang-rt-19-dev
require_programs clang++-19
build_preset fuzz
cd "$root/build-fuzz"

fuzz() {
  local seconds=$1 target=$2 status=0
  mkdir -p "corpus/$target"
  tests/fuzzer -max_total_time="$seconds" -timeout=20 -malloc_limit_mb=512 \
    -artifact_prefix="$target-" "corpus/$target" >"$target.log" 2>&1 || status=1
  echo "$target: $(tail -n "$((status == 0 ? 1 : 40))" "$target.log")"
  return "$status"
}
export -f fuzz
printf '%s\n' "$@" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz "$@"' fuzz "$seconds"
