# shellcheck shell=bash
# Which nvcc and PyTorch suit this machine. Part of setup.sh.
# shellcheck disable=SC2154  # setup.sh sets root.

# Code from CUDA 12 runs on every driver from 525 on. This nvcc cannot read the headers of glibc 2.41
# or GCC 15, so it gets a compiler and C library headers of its own.
cuda_packages=(cuda-nvcc-impl=12.9 gxx=13 sysroot_linux-64=2.28)

nvidia_driver() { "$root/scripts/nvidia_driver.sh"; }

# True if the best card is older than Turing, which has compute capability 7.5.
has_only_old_cards() {
  local best
  best=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    sed -n 's/^\([0-9]*\)\.\([0-9]\)$/\1\2/p' | sort -n | tail -n 1)
  ((${best:-75} < 75))
}

# What to ask pip for. Its default PyTorch is built with CUDA 13 from 2.11 on, and 2.7 is the last
# that has code for all older cards.
pytorch_requirement() {
  local driver
  driver=$(nvidia_driver)
  if has_only_old_cards; then
    echo 'torch==2.7.*'
  elif ((${driver:-580} < 580)); then
    echo 'torch>=2.7,<2.11'
  else
    echo 'torch>=2.7'
  fi
}

# Prints the folder of the PyTorch that the build would find. As in cmake/Torch.cmake, one with the
# old C++ ABI does not count.
pytorch_folder() {
  local folder
  folder=$(PATH="$root/.venv/bin:$PATH" python3 -c 'import importlib.util as u
print(u.find_spec("torch").submodule_search_locations[0])' 2>/dev/null) &&
    grep -qas '_ZN3c105Error[[:alnum:]_]*__cxx11' "$folder/lib/libc10.so" && echo "$folder"
}

has_cuda_pytorch() {
  local folder
  folder=$(pytorch_folder) && [[ -e $folder/lib/libtorch_cuda.so ]]
}

# pytorch_runs_on DRIVER
pytorch_runs_on() {
  has_cuda_pytorch || return 1
  (($1 >= 580)) || ! grep -qs "^cuda\b.*'1[3-9]\." "$(pytorch_folder)/version.py"
}

advise_on_gpu() {
  local driver cache=$root/build/CMakeCache.txt
  driver=$(nvidia_driver)
  [[ -n $driver ]] || return 0
  if ((driver < 525)); then
    say "NVIDIA's driver $driver is too old for CUDA 12. To use CUDA, update it to 525 or later."
    return
  fi
  if ! grep -Eq '^KIAI_CUDA(_VERSION:INTERNAL=.|:BOOL=OFF)' "$cache" && ! has_only_old_cards; then
    say "This machine has no nvcc that suits it and its driver $driver, so kiai plays without CUDA."
    say "To get one, run this (conda works like micromamba), then ./run.sh again:"
    say "  micromamba create -y -p $(printf %q "$root/.cuda") -c conda-forge ${cuda_packages[*]}"
  fi
  if ! pytorch_runs_on "$driver"; then
    say "This machine has no CUDA PyTorch that suits its driver $driver, so kiai trains on the CPU."
    say "To train on the GPU, run this (Debian and Ubuntu need python3-venv), then ./run.sh again:"
    say "  python3 -m venv $(printf %q "$root/.venv") &&" \
      "$(printf %q "$root/.venv/bin/pip") install '$(pytorch_requirement)'"
  fi
}
