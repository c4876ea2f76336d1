#!/usr/bin/env bash
# Usage: install_test.sh BUILD. Installs it, moves the installation, and uses each part.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect PATTERN COMMAND...
expect() {
  local output
  output=$("${@:2}" | tr '\n' ' ')
  [[ $output =~ $1 ]] || { echo "'${*:2}' gave '$output', and not /$1/" && return 1; }
}

cmake --install "$1" --prefix first >/dev/null
prefix=$scratch/moved
mv first "$prefix"
lib=$(dirname "$(find "$prefix" -name libkiai.so)")
examples=$prefix/share/doc/kiai/examples
export PATH=$prefix/bin:$PATH

expect KataGo "$prefix/libexec/kiai/katago" version
expect '^(kiai_[a-z_]+ )+$' nm --dynamic --defined-only --just-symbols "$lib/libkiai.so"

cmake -S "$examples" -B example -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build example >/dev/null
expect '^Black [A-J][1-9], .* pass' example/self_play

read -ra flags < <(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs kiai)
cc -std=c99 -pedantic -Wall -Wextra -Werror "$examples/self_play.c" "${flags[@]}" -o self_play
export LD_LIBRARY_PATH=$lib
expect 'missing.* 1 $' sh -c './self_play missing 2>&1; echo $?'

echo '(;SZ[9]KM[7];B[ee];W[aa])' >game.sgf
expect '^ *([6-9][0-9]|100)% +\+' "$examples/analyse.py" game.sgf --visits 100

expect '^$' sh -c "groff -man -ww -z '$prefix/share/man/man1/kiai.1' 2>&1"

in_bash() {
  # shellcheck disable=SC2016
  bash -c 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _kiai; echo "${COMPREPLY[*]}"' \
    "$prefix/share/bash-completion/completions/kiai" kiai "$@"
}
in_zsh() {
  # shellcheck disable=SC2016
  zsh -fc 'fpath=($0); words=("$@") CURRENT=$#; compadd() { echo ${(M)@:#$words[-1]*} }
           autoload _kiai; _kiai' "$prefix/share/zsh/vendor-completions" kiai "$@"
}
in_fish() {
  # shellcheck disable=SC2016
  fish --no-config -c 'source $argv[1]; complete -C "$argv[2]" | cut -f 1' \
    "$prefix/share/fish/vendor_completions.d/kiai.fish" "kiai $*"
}
for shell in bash zsh fish; do
  expect '^review $' "in_$shell" rev
  expect '^search selfplay serve $' "in_$shell" bench se
  expect '^--backend $' "in_$shell" gtp --visits 5 --back
  expect '^opencl $' "in_$shell" bench net --backend o
done
