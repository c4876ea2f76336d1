#!/usr/bin/env bash
# Usage: forgetting.sh KIAI DIR SEED. Trains on 9x9 and then on 5x5 alone, once with a sliding
# window and once with a balanced memory of the same size, and shows what each net can still do.
set -euo pipefail
kiai=$1 runs=$2/seed-$3 seed=$3

match() {
  printf 'seed %s, %sx%s, %s against %s: ' "$seed" "$3" "$3" "$1" "$2"
  "$kiai" match "$runs/$1/latest.safetensors" "$runs/$2/latest.safetensors" \
    --size "$3" --komi "$4" --games 100 --visits 16 --seed "$seed" | sed -n 's/^A in all *//p'
}

"$kiai" train "$runs/before" --size 9 --steps 4000 --minutes 60 --seed "$seed" \
  --no-plan --memory sliding --window-rows 20000 --schedule constant --rating-games 2 >&2
for memory in sliding balanced; do
  [[ -e $runs/$memory ]] || cp -r "$runs/before" "$runs/$memory"
  "$kiai" train "$runs/$memory" --other-sizes 5:1 --memory "$memory" --steps 6000 --minutes 60 >&2
  match "$memory" before 9 7
  match "$memory" before 5 24.5
done
