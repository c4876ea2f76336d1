#!/usr/bin/env python3
"""Time kiai's whole nets on the card, for each row of a table of cuDNN's times for their towers.

The table comes on standard input, straight from a run on the same card. Its rows are
`BOARD BLOCKSxCHANNELS BATCH MICROSECONDS EVALUATIONS_A_SECOND ...`, and one line gives the card's
`ceiling: N TFLOP/s`. The result is Markdown.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
import subprocess
import sys
from typing import NamedTuple

ROW = re.compile(r"^ *(\d+) +(\d+)x(\d+) +(\d+) +\d+ +(\d+)", re.MULTILINE)


class Tower(NamedTuple):
    side: int
    blocks: int
    channels: int

    def flops(self) -> float:
        return 2 * self.blocks * 2 * 9 * (self.channels * self.side) ** 2


Rates = dict[int, float]  # Evaluations a second, by batch.


def read_table(text: str) -> dict[Tower, Rates]:
    table: dict[Tower, Rates] = {}
    for row in ROW.findall(text):
        side, blocks, channels, batch, rate = map(int, row)
        table.setdefault(Tower(side, blocks, channels), {})[batch] = rate
    return table


def sweep(kiai: str, kernels: str, tower: Tower, batches: list[int]) -> Rates:
    options = (
        f"bench sweep --net random:{tower.blocks}x{tower.channels} --size {tower.side} --json "
        f"--backend cuda --kernels {kernels} --device-time --largest-batch {max(batches)}"
    )
    figures = json.loads(subprocess.check_output([kiai, *options.split()]))
    return {batch: figures[f"evals_per_second_{batch}"] for batch in batches}


def compare(kiai: str, kernels: str, table: dict[Tower, Rates], ceiling: float) -> None:
    batches = sorted({batch for rates in table.values() for batch in rates})
    print(f"\n| `--kernels {kernels}` | {' | '.join(map(str, batches))} |")
    print("|---" * (len(batches) + 1) + "|")
    ratios = []
    for tower, theirs in table.items():
        ours = sweep(kiai, kernels, tower, list(theirs))
        cells = dict.fromkeys(batches, "")
        for batch, rate in ours.items():
            ratios.append(rate / theirs[batch])
            share = rate * tower.flops() / ceiling
            cells[batch] = f"**{ratios[-1]:.2f}** {1e6 * batch / rate:,.0f} µs, {share:.0%}"
        name = f"{tower.side}x{tower.side}, {tower.blocks}x{tower.channels}"
        print(f"| {name} | {' | '.join(cells.values())} |", flush=True)
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.3f}; worst {min(ratios):.2f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kiai", default="build/kiai")
    parser.add_argument("--kernels", nargs="+", default=["auto", "mma"])
    options = parser.parse_args()
    text = sys.stdin.read()
    table = read_table(text)
    ceiling = re.search(r"ceiling: (\d+) TFLOP/s", text)
    if not table or not ceiling:
        parser.error("standard input lacks the table or the ceiling")
    try:
        for kernels in options.kernels:
            compare(options.kiai, kernels, table, int(ceiling[1]) * 1e12)
    except (subprocess.CalledProcessError, OSError) as failure:
        print(failure, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
