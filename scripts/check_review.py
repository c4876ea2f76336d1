#!/usr/bin/env python3
"""Review real games, count the moves that are called blunders, and compare with a stronger net.

Professionals seldom lose six points with one move, so in their games most of these blunders are
false alarms. A record with a wrong move in it has many real ones, so each game's count is printed.
Exit status: 0, or 2 if it could not run.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import real_games
from compare_raw_nn import exit_status

DECIDED = 30  # Points. The error of a larger lead does not matter.

Turn = dict[str, Any]


def review(options: argparse.Namespace, games: Path, net: str, visits: int) -> list[list[Turn]]:
    """Each game's turns that follow a move."""
    with tempfile.TemporaryDirectory() as out:
        command = [options.kiai, "review", str(games), "--json", "--out", out, "--net", net]
        command += ["--visits", str(visits), "--seed", str(options.seed)]
        began = time.monotonic()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        print(f"{net}: {(time.monotonic() - began) / options.count:.1f} s a game")
        paths = sorted(Path(out).rglob("*.json"))
        return [json.loads(path.read_text("utf-8"))["turns"][1:] for path in paths]


def is_blunder(turn: Turn) -> bool:
    return bool(turn["last_move"]["grade"] == "blunder")


def compare(pairs: list[tuple[Turn, Turn]]) -> None:
    """The second of each pair is the judge's."""
    leads = [(ours["analysis"]["lead"], judged["analysis"]["lead"]) for ours, judged in pairs]
    error = fmean(abs(ours - judged) for ours, judged in leads if abs(judged) < DECIDED)
    print(f"the lead is {error:.1f} points from the judge's on average")
    verdicts = [(is_blunder(ours), is_blunder(judged)) for ours, judged in pairs]
    both = verdicts.count((True, True))
    print(f"the judge confirms {both} of {both + verdicts.count((True, False))} blunders")
    print(f"{both} of the judge's {both + verdicts.count((False, True))} blunders were found")


def measure(options: argparse.Namespace, folder: Path) -> None:
    for index, game in enumerate(real_games.draw_games(options), 1):
        real_games.write_sgf(folder / f"game-{index:03}.sgf", game.moves)
    games = review(options, folder, options.net, options.visits)
    turns = [turn for game in games for turn in game]
    blunders = [sum(map(is_blunder, game)) for game in games]
    print(f"blunders: {sum(blunders) / len(turns):.2%} of {len(turns)} moves; by game {blunders}")
    if options.judge:
        judged = review(options, folder, options.judge, options.judge_visits)
        compare(list(zip(turns, (turn for game in judged for turn in game), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    real_games.add_arguments(parser, count=10)
    parser.add_argument("--judge", metavar="NET", help="a stronger net to compare with")
    parser.add_argument("--judge-visits", type=int, default=16, help="default: %(default)s")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options, Path(scratch))


if __name__ == "__main__":
    sys.exit(exit_status(main))
