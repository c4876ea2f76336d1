#!/usr/bin/env bash
# Checks layers, the manual, format, scripts and clang-tidy. The `check` preset must be configured.
set -euo pipefail
cd "$(dirname "$0")/.."

without_counts() { grep -Ev '^[0-9]+ warnings? generated\.$' || true; }

scripts/check_layers.sh src
scripts/check_docs.py
find src tests scripts examples -regex '.*\.\(h\|c\|cc\|cu\|cuh\)' -print0 |
  xargs -0 clang-format-19 --dry-run -Werror
shellcheck --external-sources run.sh test.sh .ci/run scripts/*.sh experiments/*.sh tests/install/*.sh \
  packaging/launchers/start-kiai
flake8 --max-line-length 100 --extend-ignore E203 scripts examples python tests/python
MYPYPATH=python mypy --strict --cache-dir build/mypy scripts/*.py examples/*.py examples/python python/kiai
npm run --prefix tests/clients --silent lint
npm run --prefix web --silent lint

plug_in_flags=(-std=c++20 -isystem /usr/lib/llvm-19/include)
c++ "${plug_in_flags[@]}" -shared -fPIC scripts/tidy_scope.cc -o build/tidy_scope.so
tidy=(clang-tidy-19 --load build/tidy_scope.so --quiet)
"${tidy[@]}" scripts/tidy_scope.cc -- "${plug_in_flags[@]}" 2>&1 | without_counts
echo 'int BadName();' >build/planted.cc
if "${tidy[@]}" build/planted.cc -- >/dev/null 2>&1; then
  echo "clang-tidy missed a planted fault" >&2
  exit 1
fi

# What stands in for absent libraries is in no compile command, nor is the browser's layer.
for file in src/*/*/engine_only/*.cc src/backend/*/without_*.cc src/browser/*.cc \
  src/train/learner/cuda/without_cuda.cc; do
  "${tidy[@]}" "$file" -- -std=c++20 -Isrc 2>&1 | without_counts
done

# Everything that the build compiles, the slowest first: the Torch files, then the tests.
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/compile_commands.json |
  grep -Ev '/build/src/[^/]*\.cc$' | sort -r | awk '/Unity/ { print; next } { rest = rest $0 "\n" }
    END { printf "%s", rest }' |
  xargs -d '\n' -n 1 -P "$(nproc)" "${tidy[@]}" -p build 2>&1 | without_counts
