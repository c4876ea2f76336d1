# shellcheck shell=bash
# Shared by run.sh and test.sh. It prints only to stderr and never reads stdin, so that
# `./run.sh gtp` can talk to a Go program.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  g++ cmake ninja-build libcli11-dev libfmt-dev libhwy-dev libsqlite3-dev libssl-dev
  libtomlplusplus-dev libzstd-dev nlohmann-json3-dev libprotozero-dev zlib1g-dev libcpp-httplib-dev
  libnats-dev libuchardet-dev opencl-c-headers
)
# Without OpenBLAS, Debian's LibTorch multiplies matrices with the slow reference BLAS.
torch_packages=(libtorch-dev libopenblas0-pthread)

say() { printf '%s\n' "$*" >&2; }

is_debian() { grep -qx 'ID=debian' /etc/os-release 2>/dev/null; }

has_cuda_pytorch() {
  local python
  python=$(PATH="$root/.venv/bin:$PATH" command -v python3) || return 1
  # As in cmake/Torch.cmake, a PyTorch with the old C++ ABI does not count.
  local folder
  folder=$("$python" -c 'import importlib.util as u
print(u.find_spec("torch").submodule_search_locations[0])' 2>/dev/null) || return 1
  [[ -e $folder/lib/libtorch_cuda.so ]] && grep -qa '_ZN3c105Error[[:alnum:]_]*__cxx11' "$folder/lib/libc10.so"
}

# Elsewhere than on Debian this does nothing, and CMake names the libraries that are missing.
install_packages() {
  is_debian || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "Packages are missing. As root, run: apt-get install ${missing[*]}"
      exit 1
    fi
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  {
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  } </dev/null >&2
}

require_programs() {
  local program
  for program in "$@"; do
    if ! command -v "$program" >/dev/null; then
      say "$program is missing. Install it with your system's package manager, and try again."
      exit 1
    fi
  done
}

install_for_build() {
  local packages=("${build_packages[@]}")
  has_cuda_pytorch || packages+=("${torch_packages[@]}")
  install_packages "${packages[@]}"
  require_programs cmake ninja c++
  # Node from elsewhere comes with its own npm, which Debian's would conflict with.
  command -v npm >/dev/null || install_packages nodejs npm ca-certificates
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

# Configures every time, so that a newly installed nvcc or PyTorch is picked up.
build_preset() {
  (
    cd "$root" || exit
    cmake --preset "$1" | { grep -E '^-- (CUDA back end|OpenCL back end|Trainer|Web app):' || true; } &&
      cmake --build --preset "$1" --parallel "$(nproc)"
  ) </dev/null >&2
}

advise_on_gpu() {
  [[ -e /proc/driver/nvidia/version ]] || command -v nvidia-smi >/dev/null || return 0
  if ! grep -q '^KIAI_CUDA_INCLUDE_DIR:PATH=/' "$root/build/CMakeCache.txt"; then
    say "This machine has an NVIDIA driver but no nvcc 12.3 or later, so kiai plays on the CPU."
    say "To use the GPU, run this (conda works like micromamba), then ./run.sh again:"
    say "  micromamba create -y -p $(printf %q "$root/.cuda") -c conda-forge cuda-nvcc-impl=12.9"
  fi
  if ! has_cuda_pytorch; then
    say "This machine has an NVIDIA driver but no CUDA PyTorch 2.7+, so kiai trains on the CPU."
    say "To train on the GPU, run this (Debian: needs python3-venv), then ./run.sh again:"
    say "  python3 -m venv $(printf %q "$root/.venv") && $(printf %q "$root/.venv/bin/pip") install 'torch>=2.7'"
  fi
}
