#!/usr/bin/env python3
"""Time two GTP engines that have the same net, threads and limit on visits.

They take turns, so both meet the same machine. Run it with nothing else going on.
"""

from __future__ import annotations

import argparse
import random
import statistics
import sys
import time

from compare_raw_nn import COLUMNS, Engine, Failure, start

LAUNCHES = 3


def seconds_to_first_move(command_line: str, size: int) -> float:
    began = time.perf_counter()
    with start(command_line) as engine:
        engine.send(f"boardsize {size}")
        engine.send("genmove b")
        return time.perf_counter() - began


def seconds_to_answer(engine: Engine, opening: list[str]) -> float:
    engine.send("clear_board")
    for turn, vertex in enumerate(opening):
        engine.send(f"play {'bw'[turn % 2]} {vertex}")
    began = time.perf_counter()
    engine.send(f"genmove {'bw'[len(opening) % 2]}")
    return time.perf_counter() - began


def visits_a_second(command_lines: list[str], size: int, visits: int, searches: int) -> list[float]:
    inner = [f"{COLUMNS[x]}{y + 1}" for x in range(2, size - 2) for y in range(2, size - 2)]
    draw = random.Random(1)
    seconds = [0.0, 0.0]
    with start(command_lines[0]) as ours, start(command_lines[1]) as theirs:
        for engine in (ours, theirs):
            engine.send(f"boardsize {size}")
        for _ in range(searches):
            opening = draw.sample(inner, 4)
            seconds[0] += seconds_to_answer(ours, opening)
            seconds[1] += seconds_to_answer(theirs, opening)
    return [visits * searches / total for total in seconds]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", required=True, help="its command line")
    parser.add_argument("--reference", required=True, help="the peer's command line")
    parser.add_argument("--visits", type=int, required=True, help="the limit that both were given")
    parser.add_argument("--size", type=int, default=19, choices=range(7, 20), metavar="7..19")
    parser.add_argument("--searches", type=int, default=3)
    options = parser.parse_args()
    both = [options.engine, options.reference]
    try:
        speeds = visits_a_second(both, options.size, options.visits, options.searches)
        launches = [
            [seconds_to_first_move(line, options.size) for line in both] for _ in range(LAUNCHES)
        ]
    except (Failure, OSError) as failure:
        print(failure, file=sys.stderr)
        return 1
    ours, theirs = (statistics.median(times) for times in zip(*launches))
    print(f"visits a second: {speeds[0]:.0f} against {speeds[1]:.0f}, {speeds[0] / speeds[1]:.2f}x")
    print(f"launch to first move: {ours:.2f} s against {theirs:.2f} s")
    return 0


if __name__ == "__main__":
    sys.exit(main())
