# shellcheck shell=bash
# Shared by run.sh and test.sh. It prints only to stderr and never reads stdin, so that
# `./run.sh gtp` can talk to a Go program.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  g++ cmake ninja-build libcli11-dev libfmt-dev libhwy-dev libsqlite3-dev libssl-dev
  libtomlplusplus-dev libzstd-dev nlohmann-json3-dev libprotozero-dev zlib1g-dev
  libboost-dev libeigen3-dev libnats-dev libuchardet-dev opencl-c-headers
)
# Any of Debian's builds of libcurl will do, and installing one would remove another.
[[ -n $(compgen -G '/usr/include/*/curl/curl.h') ]] || build_packages+=(libcurl4-openssl-dev)
# Without OpenBLAS, Debian's LibTorch multiplies matrices with the slow reference BLAS.
torch_packages=(libtorch-dev libopenblas0-pthread)

say() { printf '%s\n' "$*" >&2; }

# shellcheck source=scripts/gpu_advice.sh
source "$root/scripts/gpu_advice.sh"

# Debian, and what is built on it, such as Ubuntu and Mint.
uses_apt() { grep -Eqs '^ID(_LIKE)?=.*\b(debian|ubuntu)\b' /etc/os-release; }

is_installed() { [[ $(dpkg-query -W -f='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# Prints those of the packages that this release has.
available_packages() { apt-cache madison "$@" 2>/dev/null | awk '/Packages$/ && !seen[$1]++ { print $1 }'; }

# Ubuntu's needrestart would otherwise restart the user's services.
apt_as_root() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 apt-get -qq "$@" \
    </dev/null >/dev/null
}

# Leaves out what this release lacks, and does nothing without apt. CMake or require_programs then
# names what is needed.
install_packages() {
  uses_apt || return 0
  local package missing=()
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  # Every release has dpkg, so if apt knows of it, it has its lists.
  [[ $(available_packages dpkg "${missing[@]}") != dpkg ]] || return 0
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    say "Packages are missing. As root, run: apt-get update && apt-get install ${missing[*]}"
    exit 1
  fi
  apt_as_root update
  mapfile -t missing < <(available_packages "${missing[@]}")
  ((${#missing[@]} > 0)) || return 0
  say "Installing ${missing[*]}"
  apt_as_root install -y --no-install-recommends "${missing[@]}"
}

require_programs() {
  local program missing=()
  for program in "$@"; do command -v "$program" >/dev/null || missing+=("$program"); done
  ((${#missing[@]} > 0)) || return 0
  say "These programs are missing: ${missing[*]}. Install them with your system's package manager."
  return 1
}

install_for_build() {
  local packages=("${build_packages[@]}")
  has_cuda_pytorch || packages+=("${torch_packages[@]}")
  install_packages "${packages[@]}"
  if ! require_programs cmake ninja c++; then
    say "The build needs these in all, by Debian's names: ${packages[*]}"
    exit 1
  fi
  if ! cmake --version | awk -F '[ .]' 'NR == 1 { exit 100 * $3 + $4 < 325 }'; then
    say "This system is too old: kiai needs CMake 3.25 and GCC 12, as in Debian 12 or Ubuntu 24.04."
    exit 1
  fi
  # Node from elsewhere comes with its own npm, which Debian's would conflict with.
  command -v npm >/dev/null || install_packages nodejs npm ca-certificates
}

# Ubuntu 24.04 has no package of LibTorch, but PyTorch holds one.
install_for_training() {
  if ! uses_apt || is_installed libtorch-dev || pytorch_folder >/dev/null; then return 0; fi
  install_packages python3-venv
  say "This system has no LibTorch. Installing PyTorch, a few gigabytes, in $root/.venv"
  { python3 -m venv "$root/.venv" && "$root/.venv/bin/pip" install "$(pytorch_requirement)"; } \
    </dev/null >&2 || say "pip failed, so kiai will have no trainer."
}

# Installing its package would start a service. This only unpacks the program, beside kiai.
fetch_nats_server() {
  uses_apt || return 0
  if PATH=$PATH:/usr/sbin:$root/build command -v nats-server >/dev/null; then return 0; fi
  local folder=$root/build/nats-package
  local download=(apt-get -qq -o "APT::Sandbox::User=$(id -un)" download nats-server)
  say "Fetching nats-server"
  rm -rf "$folder" && mkdir -p "$folder" && (
    cd "$folder" || exit
    "${download[@]}" 2>/dev/null || { apt_as_root update && "${download[@]}"; } || exit
    dpkg-deb --extract ./*.deb . && mv usr/*bin/nats-server ..
  ) </dev/null >&2 && rm -r "$folder"
}

# fetch_from_conda FOLDER [OPTION | PACKAGE]...
fetch_from_conda() {
  micromamba create --quiet --yes --channel conda-forge --prefix "$@" </dev/null >&2
}

# install_web_packages [NPM OPTION]...
install_web_packages() {
  npm ci --prefix "$root/web" --ignore-scripts --no-audit --no-fund --loglevel error "$@" </dev/null >&2
}

# All but the web app builds without them, so a failure is not the end.
install_for_web_app() {
  command -v npm >/dev/null || return 0
  [[ $root/web/node_modules/.package-lock.json -nt $root/web/package-lock.json ]] ||
    install_web_packages --omit dev || say "npm failed, so kiai will have no web app."
}

# build_preset NAME [CMAKE OPTION]...
# Configures every time, so that a newly installed nvcc or PyTorch is picked up.
build_preset() {
  (
    cd "$root" || exit
    cmake --preset "$@" | { grep -E '^-- (CUDA back end|OpenCL back end|Trainer|Web app|Python package):' || true; } &&
      cmake --build --preset "$1" --parallel "$(nproc)"
  ) </dev/null >&2
}
