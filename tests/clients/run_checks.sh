#!/bin/sh
# run_checks.sh FOLDER PROGRAM runs each Python script in FOLDER on PROGRAM, and fails if any does.
status=0
for check in "$1"/*.py; do
  printf '%s: ' "${check##*/}"
  python3 "$check" "$2" || status=1
done
exit $status
