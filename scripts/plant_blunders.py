#!/usr/bin/env python3
"""Plant a blunder in real games, and count how often `kiai review` has it among its top three.

At a random turn the player wastes a move on the edge, the opponent passes, and the real game goes
on to its end. No engine has a say in the choice. The pass is a blunder too, and competes.
Each annotated SGF is then loaded in GNU Go and in @sabaki/sgf (`npm ci --prefix tests/clients`).
Exit status: 0 if nine in ten were found and all files loaded, 1 if not, 2 if it could not run.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import real_games
from compare_raw_nn import COLUMNS, exit_status, start

EDGE = [f"{c}{r}" for c in COLUMNS for r in range(1, 20) if c in "AT" or r in (1, 19)]
CLIENTS = Path(__file__).resolve().parent.parent / "tests" / "clients"
COUNT_MOVES_WITH_SABAKI = """
let [node] = require('@sabaki/sgf').parseFile(process.argv[1]), moves = 0;
while ((node = node.children[0])) ++moves;
console.log(moves);
"""


def with_blunder(moves: list[str], number: int) -> list[str]:
    """The stone goes as far from all of the game's as it can, so that it changes nothing."""
    stones = [real_games.coordinates(move[2:]) for move in moves if not move.endswith("pass")]
    vertex = max(EDGE, key=lambda v: min(math.dist(real_games.coordinates(v), s) for s in stones))
    blunder = [f"{moves[number - 1][0]} {vertex}", f"{moves[number][0]} pass"]
    return moves[: number - 1] + blunder + moves[number - 1 :]


def loads_in_gnugo(gnugo: str, original: str, annotated: str) -> bool:
    with start(f"{gnugo} --mode gtp") as engine:
        histories = []
        for path in (original, annotated):
            engine.send(f"loadsgf {path}")
            histories.append(engine.send("move_history"))
    return histories[0] == histories[1]


def loads_in_sabaki(annotated: str, moves: int) -> bool:
    command = ["node", "--input-type=commonjs", "-e", COUNT_MOVES_WITH_SABAKI, annotated]
    return int(subprocess.check_output(command, cwd=CLIENTS)) == moves


def measure(options: argparse.Namespace, folder: Path) -> bool:
    draw = random.Random(options.seed)
    planted = {}
    for index, game in enumerate(real_games.draw_games(options), 1):
        number = draw.randint(20, 120)
        moves = with_blunder(game.moves, number)
        path = folder / f"game-{index:02}.sgf"
        real_games.write_sgf(path, moves)
        planted[str(path)] = number, len(moves)

    command = [options.kiai, "review", *planted, "--json", "--net", options.net]
    command += ["--visits", str(options.visits), "--seed", str(options.seed)]
    found = loaded = 0
    for review in map(json.loads, subprocess.check_output(command).splitlines()):
        number, length = planted[review["file"]]
        numbers = [mistake["number"] for mistake in review["mistakes"]]
        found += number in numbers[:3]
        loaded += loads_in_sabaki(review["sgf"], length) and loads_in_gnugo(
            options.gnugo, review["file"], review["sgf"]
        )
        place = numbers.index(number) + 1 if number in numbers else "none"
        print(f"{Path(review['file']).name}: move {number}, place {place} of {len(numbers)}")
    print(f"among the top three in {found} of {len(planted)}; {loaded} annotated files load")
    return found >= 0.9 * len(planted) and loaded == len(planted)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    real_games.add_arguments(parser, count=20)
    parser.add_argument("--gnugo", default="/usr/games/gnugo", help="default: %(default)s")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for the games and reviews")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return 0 if measure(options, folder) else 1


if __name__ == "__main__":
    sys.exit(exit_status(main))
