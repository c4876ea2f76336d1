#!/usr/bin/env bash
# Checks the source against versions that Debian 12 does not have: the newest of three libraries, and
# the driver of CUDA 12.0. It takes a configured build folder, by default that of the `check` preset.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
build=${1:-$root/build}
if ! command -v micromamba >/dev/null; then
  say "Skipped: the other versions come from conda-forge, which needs micromamba."
  exit
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fetch_from_conda "$scratch/other" --no-deps fmt cli11 nlohmann_json \
  cuda-driver-dev_linux-64=12.0

lacking=$(comm -23 <(grep -o '\bcu[A-Z]\w*' "$root/tests/emulator/cuda_12_0.map" | sort) \
  <(nm --dynamic --just-symbols "$scratch"/other/targets/*/lib/stubs/libcuda.so | sort))
[[ -z $lacking ]] || { say "CUDA 12.0 lacks $lacking" && exit 1; }

say "With $(basename --suffix .json "$scratch"/other/conda-meta/*.json | xargs)"
# Each folder's compile command. The trainer's and the emulator's use none of these libraries.
python3 -c 'import json, re, sys
for unit in json.load(open(sys.argv[1])):
    if "/Unity/" in unit["file"] and not re.search("torch|emulator", unit["command"].split()[-3]):
        print(unit["command"], "-fsyntax-only -isystem", sys.argv[2], end="\0")' \
  "$build/compile_commands.json" "$scratch/other/include" | xargs -0 -n 1 -P "$(nproc)" sh -c
