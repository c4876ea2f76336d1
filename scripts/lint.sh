#!/usr/bin/env bash
# Checks layers, format, scripts and clang-tidy. Needs the `check` preset to be configured.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/check_layers.sh src
find src tests -regex '.*\.\(h\|cc\|cu\|cuh\)' -print0 | xargs -0 clang-format-19 --dry-run -Werror
shellcheck --external-sources run.sh test.sh .ci/run scripts/*.sh experiments/*.sh
flake8 --max-line-length 100 --extend-ignore E203 scripts
mypy --strict --cache-dir build/mypy scripts/*.py
npm run --prefix tests/clients --silent lint

# Everything that the build compiles, the slowest first: the Torch files, then the tests.
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/compile_commands.json |
  grep -Ev '/build/src/[^/]*\.cc$' | sort -r | awk '/Unity/ { print; next } { rest = rest $0 "\n" }
    END { printf "%s", rest }' |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-19 -p build --quiet 2>&1 |
  { grep -Ev '^[0-9]+ warnings? generated\.$' || true; }
