#!/usr/bin/env python3
"""Play GNU Go under Japanese rules, and count the games that kiai ends rightly.

A stronger net reviews each game that both players count alike. kiai passed early if a pass lost a
point. It filled its territory if it lost one on its own ground where that net would have passed, or
after a pass by either player.
Exit status: 0 if at least --least of those games are right, 1 if not, 2 if it could not run.
"""

from __future__ import annotations

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from check_counting import black_lead
from compare_raw_nn import COLUMNS, Failure, start

KOMI = 6.5
A_POINT = 0.7  # The least loss that counts. A net's figure for one point varies around 1.
OWN_GROUND = 0.9  # The least ownership.


def play(options: argparse.Namespace, seed: int, color: str, record: Path) -> bool:
    """kiai has `color`. Returns whether both players count alike."""
    kiai = [options.kiai, "gtp", "--net", options.net, "--visits", str(options.visits)]
    kiai += ["--rules", "japanese", "--resign=false", "--threads", "1", "--seed", str(seed)]
    gnugo = [options.gnugo, "--mode", "gtp", "--japanese-rules", "--never-resign"]
    gnugo += ["--level", str(options.gnugo_level), "--seed", str(seed)]
    with start(shlex.join(kiai)) as ours, start(shlex.join(gnugo)) as theirs:
        for engine in (ours, theirs):
            engine.send(f"boardsize {options.size}")
            engine.send(f"komi {KOMI}")
        moves: list[str] = []
        turns = cycle("BW")
        while moves[-2:] != ["PASS", "PASS"] and len(moves) < 3 * options.size**2:
            turn = next(turns)
            mover, waiter = (ours, theirs) if turn == color else (theirs, ours)
            moves.append(mover.send(f"genmove {turn}").upper())
            waiter.send(f"play {turn} {moves[-1]}")
        record.write_text(ours.send("printsgf"))
        theirs.send("level 10")
        return black_lead(ours.send("final_score")) == black_lead(theirs.send("final_score"))


def faults(options: argparse.Namespace, color: str, record: Path) -> Iterator[str]:
    command = [options.kiai, "review", str(record), "--json", "--net", options.judge]
    command += ["--visits", str(options.judge_visits), "--seed", "1", "--second-looks", "0"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    turns: list[Any] = json.loads(Path(json.loads(printed)["json"]).read_text("utf-8"))["turns"]
    has_pass = False
    for before, after in zip(turns, turns[1:]):
        played, analysis = after["last_move"], before["analysis"]
        move = played["move"]
        has_pass |= move == "pass"
        if played["color"][0].upper() != color or played["points_lost"] < A_POINT:
            continue
        if move == "pass":
            yield f"passed early at move {played['number']}"
        elif has_pass or analysis["candidates"][0]["move"] == "pass":
            point = (options.size - int(move[1:])) * options.size + COLUMNS.index(move[0])
            if analysis["ownership"][point] * (1 if color == "B" else -1) >= OWN_GROUND:
                yield f"filled {move} at move {played['number']}"


def measure(options: argparse.Namespace, folder: Path) -> int:
    verdicts = []
    for number in range(1, options.count + 1):
        color, record = "BW"[number % 2], folder / f"game-{number:03}.sgf"
        if not play(options, number, color, record):
            print(f"game {number}: the counts differ", flush=True)
            continue
        found = list(faults(options, color, record))
        verdicts.append(not found)
        if found:
            print(f"game {number}: {', '.join(found)}", flush=True)
    print(f"{len(verdicts)} of {options.count} games counted alike; {sum(verdicts)} of them right")
    return 0 if verdicts and sum(verdicts) >= options.least * len(verdicts) else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--net", default="builtin")
    parser.add_argument("--visits", type=int, default=100)
    parser.add_argument("--judge", required=True, help="the KataGo net that reviews")
    parser.add_argument("--judge-visits", type=int, default=32)
    parser.add_argument("--size", type=int, default=9)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--least", type=float, default=1)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for the games and reviews")
    parser.add_argument("--gnugo-level", type=int, default=1, help="of play; it counts at 10")
    parser.add_argument("--gnugo", default="/usr/games/gnugo")
    parser.add_argument("--kiai", default="build/kiai")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            folder = options.keep or Path(scratch)
            folder.mkdir(parents=True, exist_ok=True)
            return measure(options, folder)
    except (Failure, OSError, subprocess.CalledProcessError) as failure:
        print(failure, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
