#!/usr/bin/env bash
# Installs HEAD's Python package from a wheel and from a git URL, each in a new virtual environment
# with the system's PyTorch, and runs the examples there. The `check` preset must be built.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
python=/usr/bin/python3
if ! "$python" -c 'import torch' 2>/dev/null; then
  say "Skipped: the wheel is tried with the system's PyTorch, such as Debian's python3-torch."
  exit
fi
install_packages git python3-venv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

MYPYPATH=$root/python mypy --strict --config-file= "$root/python/kiai" "$root/examples/python"

# pip fetches its own build tools, unless conda-forge's are to be had.
tools='' build=(--no-deps)
if command -v micromamba >/dev/null; then
  fetch_from_conda "$scratch/tools" scikit-build-core "python=$("$python" -V | cut -d ' ' -f 2 | cut -d . -f 1,2)"
  tools=$(echo "$scratch"/tools/lib/python3.??/site-packages)
  build+=(--no-build-isolation)
fi
"$root/build/kiai" data play builtin:9x9 games --games 50 --simulations none

run_examples() {
  "$1/bin/python" "$root/examples/python/play_and_search.py" --visits 8 --games 2
  "$1/bin/python" "$root/examples/python/train_module.py" games mine.safetensors --steps 30 --match 2
  "$1/bin/python" "$root/examples/python/fine_tune.py" builtin:9x9 games tuned.safetensors --steps 3
  "$1/bin/python" "$root/examples/python/own_learner.py" "$1/run" --size 5 --steps 30 --rating-games 2
}

for name in from-wheel from-git; do "$python" -m venv --system-site-packages "$name"; done
git clone --quiet "file://$root" clone
PYTHONPATH=$tools from-wheel/bin/pip wheel "${build[@]}" --wheel-dir wheels ./clone
rm -rf clone
from-wheel/bin/pip install --no-index wheels/kiai-*.whl
run_examples from-wheel
# It is typed: mypy finds the installed package, and reads its stubs.
mypy --strict --python-executable from-wheel/bin/python "$root/examples/python/play_and_search.py"

PYTHONPATH=$tools from-git/bin/pip install "${build[@]}" "git+file://$root"
run_examples from-git
