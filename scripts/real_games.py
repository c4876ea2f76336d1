"""Real games for the scripts that measure `kiai review`."""

from __future__ import annotations

import argparse
import random
import shlex
from pathlib import Path

from compare_raw_nn import COLUMNS, Engine, Failure, Game, read_games, start

KOMI = 6.5
LEAST_MOVES = 150


def add_arguments(parser: argparse.ArgumentParser, count: int) -> None:
    parser.add_argument("--net", required=True)
    parser.add_argument("--visits", type=int, required=True, help="for each position")
    parser.add_argument("--kiai", default="build/kiai", help="default: %(default)s")
    parser.add_argument(
        "--games", type=Path, default=Path("/usr/share/goban"), help="default: %(default)s"
    )
    parser.add_argument("--count", type=int, default=count, help="of games; default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")


def is_playable(engine: Engine, game: Game) -> bool:
    engine.send("clear_board")
    try:
        for move in game.moves:
            engine.send(f"play {move}")
    except Failure:
        return False
    return True


def draw_games(options: argparse.Namespace) -> list[Game]:
    """Even 19x19 games that went the distance."""
    games = read_games(options.games)
    random.Random(options.seed).shuffle(games)
    drawn = []
    with start(shlex.join([options.kiai, "gtp", "--net", "builtin"])) as engine:
        for game in games:
            is_usual = game.side == 19 and not game.handicap and len(game.moves) >= LEAST_MOVES
            if is_usual and is_playable(engine, game):
                drawn.append(game)
            if len(drawn) == options.count:
                return drawn
    raise Failure(f"{options.games} holds {len(drawn)} such games; {options.count} are needed")


def coordinates(vertex: str) -> tuple[int, int]:
    """From the top left."""
    return COLUMNS.index(vertex[0]), 19 - int(vertex[1:])


def write_sgf(path: Path, moves: list[str]) -> None:
    nodes = ""
    for color, vertex in map(str.split, moves):
        point = "" if vertex == "pass" else "".join(chr(ord("a") + n) for n in coordinates(vertex))
        nodes += f";{color}[{point}]"
    path.write_text(f"(;GM[1]FF[4]SZ[19]RU[Japanese]KM[{KOMI}]{nodes})\n")
