#!/usr/bin/env bash
# Usage: check_layers.sh SRC. Fails if a file under SRC includes what its layer may not see.
set -euo pipefail
cd "$1"

layers=$(sed -n 's/^kiai_layer(\([a-z]*\).*/\1/p' CMakeLists.txt | xargs)

grep -rE --include='*.h' --include='*.cc' --include='*.cu' --include='*.cuh' '^ *# *include' . |
  awk -v layers="$layers" '
    function refuse(reason) { print file " includes " header ": " reason; failed = 1 }
    BEGIN { count = split(layers, names); for (i = 1; i <= count; i++) rank[names[i]] = i }
    {
      file = substr($0, 3, index($0, ":") - 3)
      match($0, /["<][^">]*/)
      header = substr($0, RSTART + 1, RLENGTH - 1)
      is_ours = substr($0, RSTART, 1) == "\""
      split(file, from, "/")
      split(header, to, "/")

      if (!(from[1] in rank)) refuse("its folder is not a layer in CMakeLists.txt")
      else if (is_ours && (!(to[1] in rank) || header ~ /\.\./)) refuse("write the path from src/")
      else if (to[1] in rank && rank[to[1]] > rank[from[1]]) refuse("that layer comes later")
      else if (header == "fmt/core.h") refuse("in fmt 12 it lacks fmt::format; include fmt/format.h")
      else if (to[1] ~ /^(ATen|c10|torch)$/ && file !~ /^train\/torch\//)
        refuse("only train/torch may see LibTorch")
      else if (header ~ /^(sys\/|arpa\/|netinet\/|(unistd|fcntl|dlfcn|iconv|poll|spawn|sched|pthread|windows|winsock2|io)\.h)/ &&
               file !~ /^base\/(posix|windows)\//)
        refuse("only base/posix and base/windows may call the system")
      else if (from[1] == "search" && from[2] !~ /^go_/ && to[1] ~ /^(go|net|backend|endgame)$/)
        refuse("the search knows Go only through its game concept")
    }
    END { exit failed }'

# Only up to fmt 10 does fmt/format.h declare it too.
lacking=$(grep -rlZ 'fmt::join' . | xargs -0 -r grep -L '<fmt/ranges.h>' || true)
if [[ -n $lacking ]]; then
  printf 'These call fmt::join, so they must include fmt/ranges.h:\n%s\n' "$lacking"
  exit 1
fi
