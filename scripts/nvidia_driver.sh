#!/usr/bin/env bash
# Prints the major version of this machine's NVIDIA driver, such as 535, or nothing.
# Debian's driver may come without nvidia-smi, and WSL's has no file in /proc.
{
  nvidia-smi --query-gpu=driver_version --format=csv,noheader
  cat /proc/driver/nvidia/version
} 2>/dev/null | grep -oE '\b[0-9]{3,}\.[0-9]+' | sed -n '1s/\..*//p'
