#!/usr/bin/env python3
"""Compare the speed of two builds of kiai at self-play, search and training.

The builds take turns, so that a machine's changing speed affects both alike. Each line gives the
median of the rounds' ratios, new over old, and their range.

Arguments after `--` go to `kiai bench`.
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess

RATES = {
    "selfplay": "evals_per_second",
    "search": "visits_per_second",
    "train": "samples_per_second",
}


def rate(program: str, job: str, options: list[str]) -> float:
    command = [program, "bench", job, "--json", *options]
    report = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return float(json.loads(report)[RATES[job]])


def compare(programs: list[str], job: str, rounds: int, options: list[str]) -> str:
    old: list[float] = []
    new: list[float] = []
    turns = list(zip(programs, (old, new)))
    for _ in range(rounds):
        for program, rates in turns:
            rates.append(rate(program, job, options))
        turns.reverse()
    ratios = [after / before for before, after in zip(old, new)]
    return (
        f"{job}: {statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f}); "
        f"{RATES[job]} {statistics.median(old):.0f} old, {statistics.median(new):.0f} new"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", help="a kiai program, with its kiai-train beside it")
    parser.add_argument("new", help="another")
    parser.add_argument("--jobs", default=",".join(RATES), help="default: %(default)s")
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--seconds", default="3", help="for each measurement")
    parser.add_argument("bench_options", nargs="*")
    args = parser.parse_intermixed_args()
    options = ["--seconds", args.seconds, *args.bench_options]
    for job in args.jobs.split(","):
        print(compare([args.old, args.new], job, args.rounds, options), flush=True)


if __name__ == "__main__":
    main()
