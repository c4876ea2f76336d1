#!/usr/bin/env python3
"""Time `kiai review` and `katago analysis` on every position of the same real games.

Both get the same net, visits and threads, and report ownership. kiai's time also has its second
looks and its reports. On a busy machine only the CPU seconds mean anything.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import real_games
from compare_raw_nn import Failure, Game


@dataclass
class Run:
    output: str
    seconds: float
    cpu_seconds: float


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str], stdin: str = "") -> Run:
    began, cpu_before = time.perf_counter(), cpu_seconds_of_children()
    ended = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if ended.returncode != 0:
        raise Failure(f"{command[0]} failed: {ended.stderr[-300:]}")
    return Run(ended.stdout, time.perf_counter() - began, cpu_seconds_of_children() - cpu_before)


def run_kiai(options: argparse.Namespace, games: list[Game], folder: Path) -> Run:
    for index, game in enumerate(games):
        real_games.write_sgf(folder / f"{index}.sgf", game.moves)
    limits = ["--visits", str(options.visits), "--threads", str(options.threads)]
    return timed([options.kiai, "review", str(folder), "--net", options.net, *limits])


def query_of(game: Game) -> str:
    return json.dumps(
        {
            "id": str(id(game)),
            "moves": [move.split() for move in game.moves],
            "rules": "japanese",
            "komi": real_games.KOMI,
            "boardXSize": game.side,
            "boardYSize": game.side,
            "analyzeTurns": list(range(len(game.moves) + 1)),
            "includeOwnership": True,
        }
    )


def run_katago(options: argparse.Namespace, games: list[Game], folder: Path) -> Run:
    config = folder / "analysis.cfg"
    config.write_text(
        f"maxVisits = {options.visits}\nnumAnalysisThreads = {options.threads}\n"
        f"numSearchThreads = 1\nnnMaxBatchSize = {options.threads}\nnnCacheSizePowerOfTwo = 18\n"
    )
    command = [options.katago, "analysis", "-model", options.net, "-config", str(config)]
    return timed(command, "".join(query_of(game) + "\n" for game in games))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    real_games.add_arguments(parser, count=10)
    parser.add_argument("--katago", default="katago", help="default: %(default)s")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    try:
        games = real_games.draw_games(options)
        with tempfile.TemporaryDirectory() as folder:
            ours = run_kiai(options, games, Path(folder))
            theirs = run_katago(options, games, Path(folder))
        positions = sum(len(game.moves) + 1 for game in games)
        if (answered := theirs.output.count('"rootInfo"')) != positions:
            raise Failure(f"KataGo answered {answered} of {positions} positions")
    except (Failure, OSError) as failure:
        print(failure, file=sys.stderr)
        return 1
    print(f"{len(games)} games, {positions} positions")
    for name, mine, other in [
        ("seconds", ours.seconds, theirs.seconds),
        ("CPU seconds", ours.cpu_seconds, theirs.cpu_seconds),
    ]:
        print(f"{name}: {mine:.1f} against {other:.1f}, or {mine / other:.2f} of the time")
    return 0


if __name__ == "__main__":
    sys.exit(main())
