#!/usr/bin/env bash
# Usage: setup_test.sh packages|nats|nvcc|advice|libraries
# Runs copies of the set-up scripts on pretended machines, whose programs are stand-ins.
# shellcheck disable=SC2016  # The stand-ins expand their own variables.
set -euo pipefail
source_folder=$(cd "$(dirname "$0")/../.." && pwd)
cmake=$(command -v cmake)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir bin etc build
cp -r "$source_folder"/{run.sh,test.sh,scripts,cmake} .
sed -Ei "s#/(etc/os-release|usr/sbin|proc/driver)#$scratch&#g" scripts/*.sh
for tool in awk basename bash cat chmod dirname env grep id mkdir mv nproc rm sed sort tail touch \
  uname; do
  ln -s "$(command -v "$tool")" bin
done

# stand_in PATH [SCRIPT] makes a program, by default in bin/, that logs its calls.
stand_in() {
  local program=$1
  [[ $program == */* ]] || program=bin/$program
  mkdir -p "$(dirname "$program")"
  printf '#!/bin/sh\necho "%s $*" >>%s/calls\n%s\n' "${1##*/}" "$scratch" "${2:-}" >"$program"
  chmod +x "$program"
}

# Leaves what the command printed, its status and the stand-ins' calls in $seen.
try() {
  local status=0
  : >calls
  seen=$(env -u CUDA_HOME -u CUDA_PATH PATH="$scratch/bin" "$@" 2>&1) || status=$?
  seen+=$'\n'"status $status"$'\n'$(cat calls)
}
fail() { printf 'line %s: %s in:\n%s\n' "${BASH_LINENO[1]}" "$1" "$seen" && exit 1; }
shows() { grep -Eq -- "$1" <<<"$seen" || fail "no /$1/"; }
lacks() { ! grep -Eq -- "$1" <<<"$seen" || fail "/$1/"; }

# machine OS-RELEASE [PACKAGE THAT IT LACKS]: a new system, where apt has no lists yet.
machine() {
  printf '%b\n' "$1" >etc/os-release
  rm -f lists
  : >installed
  stand_in dpkg-query "grep -qxF -- \"\$3\" $scratch/installed && echo installed"
  stand_in apt-cache "shift; test -e $scratch/lists && for name; do
    test \$name = '${2:-}' || echo \"\$name | 1 | main Packages\"; done"
  stand_in apt-get "case \$* in
    *update) touch $scratch/lists ;;
    *install*) printf '%s\n' \"\$@\" >>$scratch/installed ;;
    *download*) test -e $scratch/lists && touch package.deb ;; esac"
  stand_in dpkg-deb 'mkdir -p usr/sbin && touch usr/sbin/nats-server && chmod +x usr/sbin/*'
  stand_in sudo '"$@"'
  stand_in cmake 'echo cmake version 3.28.3'
  stand_in python3 'test "$2" = venv'
  stand_in .venv/bin/pip
  for program in ninja c++ npm build/kiai; do stand_in "$program"; done
}

# gpu DRIVER [CAPABILITY]
gpu() { stand_in nvidia-smi "case \$1 in *driver*) echo $1.183.01 ;; *) echo ${2:-8.6} ;; esac"; }

test_packages() {
  for system in ID=debian 'ID=ubuntu\nID_LIKE=debian' 'ID=linuxmint\nID_LIKE="ubuntu"'; do
    machine "$system"
    try ./run.sh
    shows '^apt-get .*install .*libfmt-dev .*libtorch-dev'
    shows '^kiai train'
    lacks '^pip'
  done

  machine 'ID=ubuntu\nID_LIKE=debian' libtorch-dev
  try ./run.sh gtp
  shows '^apt-get .*install .*libfmt-dev'
  lacks '^apt-get .*libtorch-dev|^pip'
  try ./run.sh gtp
  lacks '^apt-get|^sudo'
  gpu 550
  try ./run.sh train
  shows '^pip install torch>=2.7,<2.11$'

  stand_in cmake 'echo cmake version 3.22.1'
  try ./run.sh
  shows 'needs CMake 3.25'
  shows '^status 1'

  machine ID=fedora
  rm bin/{cmake,ninja}
  try ./run.sh
  shows 'missing: cmake ninja\.'
  shows 'libfmt-dev .*libzstd-dev'
  shows '^status 1'
  lacks '^apt-get'
}

test_nats() {
  for command in './run.sh serve' ./test.sh; do
    machine ID=debian
    rm -f build/nats-server
    # shellcheck disable=SC2086  # A program and its argument.
    try $command
    shows '^apt-get .*download nats-server'
    lacks 'install .*nats-server'
    test -x build/nats-server
  done
  try ./run.sh serve
  lacks nats-server

  rm build/nats-server
  stand_in usr/sbin/nats-server
  try ./run.sh serve
  lacks nats-server
  shows '^kiai serve'
}

# toolkit FOLDER VERSION [SCRIPT THAT COMPILES]
toolkit() {
  stand_in "$1/bin/nvcc" "case \$* in *--version) echo release $2, ;; *) ${3:-true} ;; esac"
  mkdir -p "$1/include"
  touch "$1/include/cuda.h"
}

test_nvcc() {
  printf 'cmake_minimum_required(VERSION 3.25)\nproject(trial NONE)\ninclude(cmake/Nvcc.cmake)\n' \
    >CMakeLists.txt
  configure() {
    try "$cmake" -B build -DKIAI_CUDA=ON -DCMAKE_MAKE_PROGRAM=/bin/true \
      -DCMAKE_FIND_ROOT_PATH="$scratch" -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=ONLY "$@"
    shows '^status 0'
  }
  gpu 580
  toolkit usr/local/cuda 13.0
  configure
  shows 'built with .*usr/local/cuda/bin/nvcc, of CUDA 13.0'
  gpu 535
  configure
  shows 'code from CUDA 13.0 does not run on driver 535'
  shows 'left out'

  local on_new_glibc='echo "mathcalls.h(79): error: exception specification"; exit 2'
  toolkit .cuda 12.9 "$on_new_glibc"
  configure
  shows 'cannot compile here: mathcalls.h'
  shows 'left out'
  toolkit .cuda 12.9 "case \$* in *-ccbin*) ;; *) $on_new_glibc ;; esac"
  stand_in ".cuda/bin/$(uname -m)-conda-linux-gnu-g++"
  configure
  shows 'built with .*/.cuda/bin/nvcc, of CUDA 12.9'

  toolkit named 12.4
  configure -DKIAI_NVCC="$scratch/named/bin/nvcc"
  shows 'built with .*/named/bin/nvcc'
  toolkit named 11.8
  configure
  shows 'older than 12.3'
  shows 'built with .*/.cuda/bin/nvcc'

  try "$cmake" -DCPACK_KIAI_CUDA_VERSION=13.0 -P "$source_folder/packaging/components.cmake"
  shows '^status 1'
  try "$cmake" -DCPACK_KIAI_CUDA_VERSION=12.9 -P "$source_folder/packaging/components.cmake"
  shows '^status 0'
}

test_advice() {
  machine ID=debian
  echo KIAI_CUDA_VERSION:INTERNAL= >build/CMakeCache.txt
  try ./run.sh gtp
  lacks 'micromamba|torch>'
  gpu 470
  try ./run.sh gtp
  shows 'update it to 525'
  lacks 'micromamba|torch>'
  gpu 535 6.1
  try ./run.sh gtp
  shows "'torch==2.7.\*'"
  lacks micromamba
  gpu 580 12.0
  try ./run.sh gtp
  shows "'torch>=2.7'"

  rm bin/nvidia-smi
  mkdir -p proc/driver/nvidia
  echo 'NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.216.01' >proc/driver/nvidia/version
  try ./run.sh gtp
  shows 'micromamba create .* cuda-nvcc-impl=12.9 gxx=13 sysroot_linux-64=2.28'
  shows "'torch>=2.7,<2.11'"

  echo KIAI_CUDA_VERSION:INTERNAL=12.9 >build/CMakeCache.txt
  mkdir -p torch/lib
  echo _ZN3c105ErrorC1ENSt7__cxx11 >torch/lib/libc10.so
  touch torch/lib/libtorch_cuda.so
  stand_in python3 "echo $scratch/torch"
  echo "cuda: Optional[str] = '13.0'" >torch/version.py
  try ./run.sh gtp
  shows "'torch>=2.7,<2.11'"
  echo "cuda: Optional[str] = '12.8'" >torch/version.py
  try ./run.sh gtp
  lacks 'micromamba|torch>'
}

test_libraries() {
  try env PATH="$PATH" "$cmake" -S "$source_folder" -B build -DCMAKE_FIND_ROOT_PATH="$scratch" \
    -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY}=ONLY
  shows 'apt-get install zlib1g-dev libssl-dev libsqlite3-dev .*libzstd-dev'
  shows '^status 1'

  # What only old versions of fmt accept.
  mkdir -p src/base
  cp "$source_folder/src/CMakeLists.txt" src
  for case in core.h:1 format.h:1 ranges.h:0; do
    printf '#include <fmt/%s>\nauto list = fmt::join(parts, "");\n' "${case%:*}" >src/base/a.cc
    try env PATH="$PATH" scripts/check_layers.sh src
    shows "^status ${case#*:}"
    if [[ $case == core* ]]; then shows 'include fmt/format.h'; fi
  done
}

"test_$1"
