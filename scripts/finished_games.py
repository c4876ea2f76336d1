#!/usr/bin/env python3
"""Let GNU Go finish games against itself and kiai's levels, for scripts/check_counting.py.

Each game becomes one line of JSON: the record, GNU Go's count and dead stones, and the dead stones
by a KataGo net's ownership. Half are under Japanese rules and half under Chinese, and some have a
handicap. A game's terms follow from its number, so files made from different ranges can be joined.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from itertools import cycle
from typing import Any

from compare_raw_nn import COLUMNS, Engine, point_of, start

JUDGE_VISITS = 200

Stones = dict[str, list[str]]  # By colour.


@dataclass
class FinishedGame:
    number: int
    size: int
    rules: str
    komi: float
    handicap: list[str]
    opponent: str  # Of GNU Go.
    moves: list[list[str]] = field(default_factory=list)
    score: str = ""
    dead: list[str] = field(default_factory=list)
    judged_dead: list[str] = field(default_factory=list)

    def set_up(self, engine: Engine) -> None:
        engine.send(f"boardsize {self.size}")
        engine.send("clear_board")
        engine.send(f"komi {self.komi}")
        if self.handicap:
            engine.send("set_free_handicap " + " ".join(self.handicap))
        for color, move in self.moves:
            engine.send(f"play {color} {move}")


def corner_points(size: int) -> list[str]:
    near, far = (2, size - 3) if size < 13 else (3, size - 4)
    corners = [(near, near), (far, far), (near, far), (far, near), (size // 2, size // 2)]
    return [f"{COLUMNS[x]}{y + 1}" for x, y in corners]


def play(options: argparse.Namespace, number: int) -> FinishedGame:
    rng = random.Random(number)
    size = rng.choice(options.sizes)
    rules = ["japanese", "chinese"][number % 2]
    handicap = corner_points(size)[: rng.choice([0, 0, 0, 0, 0, 0, 2, 3, 4, 5])]
    komi = 0.5 if handicap else {"japanese": 6.5, "chinese": 7.5}[rules]
    opponent = rng.choice(options.opponents)
    game = FinishedGame(number, size, rules, komi, handicap, opponent)

    def gnugo() -> str:
        terms = f"--{rules}-rules --never-resign --level {options.gnugo_level}"
        return f"{options.gnugo} --mode gtp {terms} --seed {rng.randrange(1, 1 << 30)}"

    net = "builtin:9x9" if size == 9 else "builtin:all"
    kiai = f"{options.kiai} gtp --net {net} --rules {rules} --resign=false --threads 1"
    play = f"--seed {number + 1} --visits 400 --level {opponent}"
    other = gnugo() if opponent == "gnugo" else f"{kiai} {play}"
    with ExitStack() as stack:
        engines = [stack.enter_context(start(command)) for command in (gnugo(), other)]
        referee = engines[0]
        rng.shuffle(engines)
        for engine in engines:
            game.set_up(engine)
        turns = zip(cycle("WB" if handicap else "BW"), cycle([engines, engines[::-1]]))
        while [move for _, move in game.moves[-2:]] != ["PASS", "PASS"]:
            color, (mover, waiter) = next(turns)
            is_endless = len(game.moves) > 3 * size * size
            move = "PASS" if is_endless else mover.send(f"genmove {color}").upper()
            waiter.send(f"play {color} {move}")
            game.moves.append([color, move])
        referee.send("level 10")
        game.dead = sorted(referee.send("final_status_list dead").split())
        game.score = referee.send("final_score")
        stones = {color: referee.send(f"list_stones {color}").split() for color in "BW"}
    game.judged_dead = judge(options, game, stones)
    return game


def analyse(kiai: str, net: str, visits: int, queries: list[dict[str, Any]]) -> list[Any]:
    """The replies of `kiai analysis`, in any order and from Black's side."""
    command = [kiai, "analysis", "-model", net, "-override-config"]
    command += [f"maxVisits={visits},reportAnalysisWinratesAs=BLACK"]
    lines = "".join(json.dumps(query) + "\n" for query in queries)
    replies = subprocess.run(command, input=lines, text=True, capture_output=True, check=True)
    return [json.loads(line) for line in replies.stdout.splitlines()]


def judge(options: argparse.Namespace, game: FinishedGame, stones: Stones) -> list[str]:
    """The stones that go to the opponent, on average over the two players to move."""
    placed = [[color, stone] for color, own in stones.items() for stone in own]
    query: dict[str, Any] = {"initialStones": placed, "moves": [], "includeOwnership": True}
    query |= {"rules": game.rules, "komi": game.komi}
    query |= {"boardXSize": game.size, "boardYSize": game.size}
    queries = [{"id": color, "initialPlayer": color, **query} for color in "BW"]
    replies = analyse(options.kiai, options.net, options.judge_visits, queries)
    ownerships = [reply["ownership"] for reply in replies]

    def dead() -> Iterator[str]:
        for color, stone in placed:
            point = point_of(stone, game.size)
            if (sum(ownership[point] for ownership in ownerships) > 0) != (color == "B"):
                yield stone

    return sorted(dead())


def number_range(text: str) -> range:
    first, last = map(int, text.split("-"))
    return range(first, last + 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", type=number_range, help="of the games, as in 0-299")
    parser.add_argument("--net", required=True, help="the KataGo net that judges")
    parser.add_argument("--judge-visits", type=int, default=JUDGE_VISITS)
    parser.add_argument("--sizes", type=int, nargs="+", default=[9, 13, 19])
    parser.add_argument("--opponents", nargs="+", default=["gnugo", *map(str, range(1, 11))])
    parser.add_argument("--gnugo-level", type=int, default=1, help="of play; it counts at 10")
    parser.add_argument("--gnugo", default="/usr/games/gnugo")
    parser.add_argument("--kiai", default="build/kiai")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        for game in as_completed(pool.submit(play, options, n) for n in options.numbers):
            print(json.dumps(asdict(game.result())), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
