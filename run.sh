#!/usr/bin/env bash
# Installs what is missing, builds build/kiai and runs it with the arguments given.
# With none, it trains on 9x9 for five minutes.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/scripts/setup.sh"

install_for_build
install_for_web_app
case ${1:-train} in train | serve | experiment) install_for_training ;; esac
# Without it kiai still serves through --nats, and otherwise says what is missing.
if [[ ${1:-} == serve ]]; then fetch_nats_server || true; fi
build_preset release
advise_on_gpu

if (($# == 0)); then
  cd "$root"
  exec build/kiai train runs/9x9 --size 9 --minutes 5
fi
exec "$root/build/kiai" "$@"
