#!/usr/bin/env bash
# Usage: check_layers.sh SRC. Fails if a file under SRC includes what the graph of layers in
# SRC/CMakeLists.txt does not let it see, or if a folder has grown too large to survey.
set -euo pipefail
cd "$1"

grep -rE --include='*.h' --include='*.cc' --include='*.cu' --include='*.cuh' '^ *# *include' . |
  awk '
    function refuse(reason) { print file " includes " header ": " reason; failed = 1 }
    # A layer uses only layers declared before it, so the graph has no cycle.
    FILENAME == "CMakeLists.txt" {
      if (!sub(/^kiai_layer\(/, "")) next
      sub(/ (LINKS|EXCEPT) .*|\)$/, "")
      for (i = 3; i <= NF; i++) {
        if (!($i in layers)) { print $1 " uses " $i ", which must be declared before it"; failed = 1 }
        for (layer in layers) if (($i, layer) in sees) sees[$1, layer]
      }
      layers[$1]
      sees[$1, $1]
      next
    }
    {
      file = substr($0, 3, index($0, ":") - 3)
      match($0, /["<][^">]*/)
      header = substr($0, RSTART + 1, RLENGTH - 1)
      is_ours = substr($0, RSTART, 1) == "\""
      split(file, from, "/")
      split(header, to, "/")

      if (!(from[1] in layers)) refuse("its folder is not a layer in CMakeLists.txt")
      else if (is_ours && (!(to[1] in layers) || header ~ /\.\./)) refuse("write the path from src/")
      else if (is_ours && !((from[1], to[1]) in sees)) refuse(from[1] " does not use " to[1])
      else if (header == "fmt/core.h") refuse("in fmt 12 it lacks fmt::format; include fmt/format.h")
      else if (to[1] ~ /^(ATen|c10|torch)$/ && file !~ /^train\/learner\/torch\//)
        refuse("only train/learner/torch may see LibTorch")
      else if (header ~ /^(sys\/|arpa\/|netinet\/|(unistd|fcntl|dlfcn|iconv|poll|spawn|sched|pthread|windows|winsock2|io)\.h)/ &&
               file !~ /^base\/os\/(browser|posix|windows)\//)
        refuse("only base/os/browser, base/os/posix and base/os/windows may call the system")
    }
    END { exit failed }' CMakeLists.txt -

# Only up to fmt 10 does fmt/format.h declare it too.
lacking=$(grep -rlZ 'fmt::join' . | xargs -0 -r grep -L '<fmt/ranges.h>' || true)
if [[ -n $lacking ]]; then
  printf 'These call fmt::join, so they must include fmt/ranges.h:\n%s\n' "$lacking"
  exit 1
fi

crowded=$(find . -type f -printf '%h\n' | sort | uniq -c | awk '$1 > 30')
if [[ -n $crowded ]]; then
  printf 'These folders hold more than 30 files, so split them by subject:\n%s\n' "$crowded"
  exit 1
fi
