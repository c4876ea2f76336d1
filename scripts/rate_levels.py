#!/usr/bin/env python3
"""Play each level of `kiai gtp` against the one below, and print their Elo as a Markdown table.

Ratings add up along the chain from level 1, and so do their variances.
Exit status: 0 if each level is stronger than the one below at 95%, 1 if not, 2 if it could not run.
"""

from __future__ import annotations

import argparse
import json
import math
import shlex
import subprocess
import sys
from dataclasses import dataclass

GNU_GO = "gtp:gnugo --mode gtp --level 10 --chinese-rules --capture-all-dead"


@dataclass
class Elo:
    value: float = 0
    margin: float = 0  # Half of the 95% interval.

    def __add__(self, other: Elo) -> Elo:
        return Elo(self.value + other.value, math.hypot(self.margin, other.margin))

    def __str__(self) -> str:
        return f"{self.value:.0f} ± {self.margin:.0f}"


def player_of(options: argparse.Namespace, level: int) -> str:
    words = [options.kiai, "gtp", "--net", options.net, "--threads", "1", "--level", str(level)]
    return "gtp:" + shlex.join([*words, "--visits", str(options.top_visits)])


def play(options: argparse.Namespace, player: str, level: int, games: int) -> tuple[Elo, str]:
    """The player's lead over the level, and the table's cells for the match."""
    command = [options.kiai, "match", player, player_of(options, level), "--json"]
    command += ["--games", str(games), "--size", str(options.size), "--komi", str(options.komi)]
    command += ["--openings", options.net, "--seed", str(options.seed)]
    match = json.loads(subprocess.check_output(command))
    lead = Elo(match["elo"], (match["elo_high"] - match["elo_low"]) / 2)
    return lead, f"{level} | {match['wins']}-{match['losses']}-{match['draws']} | {lead}"


def rate(options: argparse.Namespace) -> bool:
    print("| Level | Elo | Against level | Won-lost-drawn | Lead |\n|---|---|---|---|---|")
    print("| 1 | 0 | | | |")
    ratings = {1: Elo()}
    is_ordered = True
    for level in range(2, options.top + 1):
        games = options.games[min(level - 2, len(options.games) - 1)]
        lead, cells = play(options, player_of(options, level), level - 1, games)
        ratings[level] = ratings[level - 1] + lead
        is_ordered &= lead.value > lead.margin
        print(f"| {level} | {ratings[level]} | {cells} |", flush=True)
    for level in options.gnugo_against:
        lead, cells = play(options, GNU_GO, level, options.gnugo_games)
        print(f"| GNU Go | {ratings[level] + lead} | {cells} |", flush=True)
    return is_ordered


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kiai", default="build/kiai", help="default: %(default)s")
    parser.add_argument("--net", default="builtin", help="default: %(default)s")
    parser.add_argument("--size", type=int, default=9, help="default: %(default)s")
    parser.add_argument("--komi", type=float, default=7, help="default: %(default)s")
    parser.add_argument("--top", type=int, default=10, choices=range(2, 11), metavar="LEVEL")
    parser.add_argument("--top-visits", type=int, default=800, help="of level 10, as on a CPU")
    parser.add_argument(
        "--games", type=int, nargs="+", default=[100], help="for each match; the last one repeats"
    )
    parser.add_argument("--gnugo-against", type=int, nargs="*", default=[], metavar="LEVEL")
    parser.add_argument("--gnugo-games", type=int, default=100, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="of the openings")
    options = parser.parse_args()
    if not all(1 <= level <= options.top for level in options.gnugo_against):
        parser.error(f"--gnugo-against takes levels from 1 to {options.top}")
    try:
        return 0 if rate(options) else 1
    except (OSError, subprocess.CalledProcessError) as failure:
        print(failure, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
