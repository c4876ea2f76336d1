#!/usr/bin/env python3
"""Time two GTP engines that have the same net and limit on visits.

They take turns, so both meet the same machine. Run it with nothing else going on.
"""

from __future__ import annotations

import argparse
import random
import re
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from compare_raw_nn import COLUMNS, Engine, Failure, read_games, start

Opening = list[str]  # Such as "B Q16".


def seconds_to_first_move(command_line: str, size: int) -> float:
    began = time.perf_counter()
    with start(command_line) as engine:
        engine.send(f"boardsize {size}")
        engine.send("genmove b")
        return time.perf_counter() - began


def random_openings(size: int, count: int) -> list[Opening]:
    inner = [f"{COLUMNS[x]}{y + 1}" for x in range(2, size - 2) for y in range(2, size - 2)]
    draw = random.Random(1)
    return [
        [f"{color} {vertex}" for color, vertex in zip("BWBW", draw.sample(inner, 4))]
        for _ in range(count)
    ]


def recorded_openings(folder: Path, size: int, count: int) -> list[Opening]:
    """One from each of `count` games, spread evenly from the first move to the last."""
    games = [game for game in read_games(folder) if game.side == size and not game.handicap]
    if len(games) < count:
        raise Failure(f"{folder} holds {len(games)} even games on that board; {count} are needed")
    chosen = enumerate(random.Random(1).sample(games, count))
    return [game.moves[: len(game.moves) * i // count] for i, game in chosen]


@dataclass
class Timing:
    engine: Engine
    seconds: float = 0
    evaluations: int = 0  # Stays 0 for an engine that does not tell.

    def knows(self, command: str) -> bool:
        return self.engine.send(f"known_command {command}") == "true"

    def evaluations_so_far(self) -> int:
        if self.knows("kiai-evaluations"):
            return int(self.engine.send("kiai-evaluations"))
        # KataGo logs those of each search, given logSearchInfo and logToStderr.
        self.engine.log.seek(0)
        return sum(map(int, re.findall(r"NN rows: (\d+)", self.engine.log.read())))

    def search(self, opening: Opening) -> None:
        self.engine.send("clear_board")
        if self.knows("clear_cache"):
            self.engine.send("clear_cache")
        for move in opening:
            self.engine.send(f"play {move}")
        before = self.evaluations_so_far()
        began = time.perf_counter()
        self.engine.send(f"genmove {'BW'[len(opening) % 2]}")
        self.seconds += time.perf_counter() - began
        self.evaluations += self.evaluations_so_far() - before


def compare_searches(both: list[str], size: int, visits: int, openings: list[Opening]) -> None:
    with start(both[0]) as our_engine, start(both[1]) as their_engine:
        for engine in (our_engine, their_engine):
            engine.send(f"boardsize {size}")
            Timing(engine).search(["B C3"])  # Either may prepare kernels on first use.
        ours, theirs = Timing(our_engine), Timing(their_engine)
        for opening in openings:
            ours.search(opening)
            theirs.search(opening)
    total = visits * len(openings)
    print(
        f"visits a second: {total / ours.seconds:.0f} against {total / theirs.seconds:.0f}, "
        f"{theirs.seconds / ours.seconds:.2f}x"
    )
    if ours.evaluations and theirs.evaluations:
        print(
            f"evaluations a second: {ours.evaluations / ours.seconds:.0f} against "
            f"{theirs.evaluations / theirs.seconds:.0f}"
        )


def compare_launches(both: list[str], size: int, count: int) -> None:
    launches = [[seconds_to_first_move(line, size) for line in both] for _ in range(count)]
    ours, theirs = (statistics.median(times) for times in zip(*launches))
    print(f"launch to first move: {ours:.2f} s against {theirs:.2f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", required=True, help="its command line")
    parser.add_argument("--reference", required=True, help="the peer's command line")
    parser.add_argument("--visits", type=int, required=True, help="the limit that both were given")
    parser.add_argument("--size", type=int, default=19, choices=range(7, 20), metavar="7..19")
    parser.add_argument("--searches", type=int, default=3)
    parser.add_argument("--games", type=Path, help="a folder of SGF files to take positions from")
    parser.add_argument("--launches", type=int, default=3)
    options = parser.parse_args()
    both = [options.engine, options.reference]
    try:
        if options.searches > 0:
            openings = (
                recorded_openings(options.games, options.size, options.searches)
                if options.games
                else random_openings(options.size, options.searches)
            )
            compare_searches(both, options.size, options.visits, openings)
        if options.launches > 0:
            compare_launches(both, options.size, options.launches)
    except (Failure, OSError) as failure:
        print(failure, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
