#!/usr/bin/env bash
# Builds a clone of HEAD, installs and packs it, and deletes it. Then it tries the installation, and
# both packages in a minimal Debian root. That needs root's rights.
set -euo pipefail
export KIAI_DEFAULT_NET=builtin  # Not the developer's own choice.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf --one-file-system "$scratch"' EXIT
tiny_run=(--no-ui --size 5 --blocks 1 --channels 16 --steps 20 --round-rows 200 --window-start 200)

if ! command -v micromamba >/dev/null; then
  say "Skipped: packages are built with conda-forge's CUDA 12, which needs micromamba."
  exit
fi
install_packages git dpkg-dev file curl
git clone --quiet "file://$root" "$scratch/clone"
(
  cd "$scratch/clone"
  fetch_from_conda "$PWD/.cuda" "${cuda_packages[@]}"
  ./run.sh --version
  grep '^KIAI_CUDA_VERSION:INTERNAL=12' build/CMakeCache.txt
  cmake --install build --prefix "$scratch/installed" >/dev/null
  cpack --config build/CPackConfig.cmake -G 'TGZ;DEB' -B "$scratch/packages"
)
rm -rf "$scratch/clone"

cd "$scratch"
old_driver=$root/build/tests/old_emulator
if [[ -d $old_driver ]]; then
  KIAI_EMULATED_CUDA=12020 LD_LIBRARY_PATH=$old_driver \
    installed/bin/kiai bench net --backend cuda --net random:1x16 --size 3 --batch 1 --check 1
else
  say "Skipped: the run on an emulated driver 535 needs a build of the tests with nvcc."
fi
installed/bin/kiai train run "${tiny_run[@]}"
export KIAI_UI_TOKEN=0123456789abcdef
HOME=$scratch XDG_DATA_HOME=$scratch installed/bin/kiai ui run --no-browser >ui.log 2>&1 &
until address=$(grep -om1 'http://[0-9.:]*' ui.log); do kill -0 $! && sleep 0.1; done
curl --silent --fail --noproxy '*' "$address/app.js" "$address/api/run?token=$KIAI_UI_TOKEN" >served
grep -q shudan served

if ((EUID != 0)) || ! unshare --mount true; then
  say "Skipped: the minimal Debian root needs root's rights."
  exit
fi
install_packages debootstrap
# shellcheck source=/dev/null
suite=$(source /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016  # For apt to expand.
mirror=$(apt-get indextargets --format '$(REPO_URI)' "Release: $suite" 'Origin: Debian' | sed -n 1p)
debootstrap --variant=minbase "$suite" debian "$mirror" >/dev/null
inside() { unshare --mount sh -c 'mount -t proc proc debian/proc && chroot debian "$@"' - "$@"; }

tar -xf packages/kiai-*.tar.gz -C debian/opt --strip-components 1
printf 'boardsize 9\ngenmove b\n' | inside /opt/bin/kiai gtp --visits 8 | grep -E '^= [A-J][1-9]'
echo '(;SZ[9];B[ee];W[aa];B[cc])' >debian/game.sgf
inside env HOME=/root timeout --preserve-status 3 /opt/start-kiai /game.sgf | grep '#game?id='
inside /opt/bin/kiai review /game.sgf --visits 8 --out /review
ls debian/review/*.html

cp packages/kiai_*.deb debian/kiai.deb
inside apt-get update -qq
inside env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq -o Dpkg::Use-Pty=0 \
  --no-install-recommends /kiai.deb >/dev/null
inside kiai train /run/kiai "${tiny_run[@]}"
ls debian/run/kiai/latest.safetensors
