#!/usr/bin/env python3
"""Check the CUDA kernels' errors against the cpu back end, on positions of real 19x19 games.

Prints a Markdown table of the mean and the 99th percentile of the absolute errors, in the win rate
and in the worst policy probability. It fails if a mean reaches 0.002 or a percentile 0.02. With
--baseline it fails instead if an error is over twice that of the other kiai, which suits a net that
fp16 cannot run exactly, such as random_katago_net.py's hard-transformer.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys

LIMITS = {
    "win_rate_error_mean": 0.002,
    "win_rate_error_p99": 0.02,
    "policy_error_mean": 0.002,
    "policy_error_p99": 0.02,
}
Errors = dict[str, float]


def measure(arguments: argparse.Namespace, kiai: str, net: str, kernels: str, batch: int) -> Errors:
    options = {"net": net, "games": arguments.games, "check": arguments.positions, "batch": batch}
    options |= {"backend": "cuda", "kernels": kernels, "size": 19, "seconds": 0.001}
    command = [kiai, "bench", "net", "--against-cpu", "--json"]
    command += [f"--{name}={value}" for name, value in options.items()]
    # kiai prints its figures even when it finds them too large. Its notices pass through.
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    if not output:
        sys.exit(f"{kiai} could not run {net} with --kernels {kernels}")
    figures = json.loads(output)
    # JSON has null for an error that is no number.
    return {name: float("inf") if figures[name] is None else figures[name] for name in LIMITS}


def print_row(net: str, kernels: str, batch: int, errors: Errors, verdict: str) -> None:
    figures = " | ".join(f"{errors[name]:.2g}" for name in LIMITS)
    print(f"| {net} | {kernels} | {batch} | {figures} | {verdict} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nets", nargs="+")
    parser.add_argument("--games", required=True, help="a folder of SGF files")
    parser.add_argument("--kiai", default="kiai")
    parser.add_argument("--baseline", help="another kiai, which runs with --kernels auto")
    parser.add_argument("--kernels", nargs="+", default=["auto", "mma-fp32", "mma-fp16"])
    parser.add_argument(
        "--batches", nargs="+", type=int, default=[1, 250], help="small ones have other kernels"
    )
    parser.add_argument("--positions", type=int, default=1000)
    arguments = parser.parse_args()

    print("| Net | Kernels | Batch | Win rate: mean | 99% | Policy: mean | 99% | |")
    print("|---" * 8 + "|")
    has_failed = False
    for net in arguments.nets:
        limits = LIMITS
        if arguments.baseline:
            batch = max(arguments.batches)
            errors = measure(arguments, arguments.baseline, net, "auto", batch)
            print_row(net, "auto", batch, errors, "baseline")
            limits = {name: 2 * error for name, error in errors.items()}
        for kernels in arguments.kernels:
            for batch in arguments.batches:
                errors = measure(arguments, arguments.kiai, net, kernels, batch)
                passes = all(errors[name] < limits[name] for name in LIMITS)
                print_row(net, kernels, batch, errors, "ok" if passes else "TOO LARGE")
                has_failed |= not passes
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
