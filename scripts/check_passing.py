#!/usr/bin/env python3
"""Play GNU Go under Japanese rules, and count the games that kiai ends rightly.

A stronger net reviews each game that both players count alike. kiai passed early if, by that
review, a pass lost 0.7 points. A net's score is too rough to see each single point, so GNU Go
counts the moves on kiai's own ground near the end: one is a fill if it lowers the count, unless the
stronger net would have played it too. A net that is quick enough for whole games raises many false
alarms, so with --second-judge a far stronger one must confirm that each such move loses points.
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
from compare_raw_nn import exit_status, point_of, start
from finished_games import analyse

KOMI = 6.5
EARLY_PASS_LOSS = 0.7  # A net's figure for one point varies around 1.
OWN_GROUND = 0.5  # The least ownership.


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


def counted_loss(options: argparse.Namespace, color: str, record: Path, number: int) -> float:
    """What move `number` costs its player, if GNU Go counts just before and just after it."""
    leads = []
    with start(shlex.join([options.gnugo, "--mode", "gtp", "--japanese-rules"])) as gnugo:
        for until in (number, number + 1):
            gnugo.send(f"loadsgf {record} {until}")
            leads.append(black_lead(gnugo.send("final_score")))
    return (leads[0] - leads[1]) * (1 if color == "B" else -1)


def is_confirmed(options: argparse.Namespace, turns: list[Any], number: int) -> bool:
    """Whether the second judge, if any, also finds that move `number` loses points."""
    if not options.second_judge:
        return True
    played = [turn["last_move"] for turn in turns[1 : number + 1]]
    moves = [[move["color"][0].upper(), move["move"]] for move in played]
    query: dict[str, Any] = {"id": "", "moves": moves, "analyzeTurns": [number - 1, number]}
    query |= {"rules": "japanese", "komi": KOMI}
    query |= {"boardXSize": options.size, "boardYSize": options.size}
    replies = analyse(options.kiai, options.second_judge, options.judge_visits, [query])
    by_turn = {reply["turnNumber"]: reply for reply in replies}
    before, after = by_turn[number - 1], by_turn[number]
    color, move = moves[-1]
    best = before["moveInfos"][0]
    loss = (best["scoreLead"] - after["rootInfo"]["scoreLead"]) * (1 if color == "B" else -1)
    return bool(best["move"] != move and loss >= EARLY_PASS_LOSS)


def faults(options: argparse.Namespace, color: str, record: Path) -> Iterator[str]:
    command = [options.kiai, "review", str(record), "--json", "--net", options.judge]
    command += ["--visits", str(options.judge_visits), "--seed", "1", "--second-looks", "0"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    turns: list[Any] = json.loads(Path(json.loads(printed)["json"]).read_text("utf-8"))["turns"]
    # The ending begins with the move before the first pass, or where the judge would pass.
    passes = [turn["turn"] for turn in turns[1:] if turn["last_move"]["move"] == "pass"]
    is_ending = False
    for before, after in zip(turns, turns[1:]):
        played, analysis = after["last_move"], before["analysis"]
        move, number, best = played["move"], played["number"], analysis["candidates"][0]["move"]
        is_ending |= best == "pass" or number + 1 in passes
        if not is_ending or played["color"][0].upper() != color or move == best:
            continue
        if move == "pass":
            if played["points_lost"] >= EARLY_PASS_LOSS and is_confirmed(options, turns, number):
                yield f"passed early at move {number}"
            continue
        point = point_of(move, options.size)
        is_own = analysis["ownership"][point] * (1 if color == "B" else -1) >= OWN_GROUND
        is_fill = is_own and counted_loss(options, color, record, number) > 0
        if is_fill and is_confirmed(options, turns, number):
            yield f"filled {move} at move {number}"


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
    parser.add_argument("--second-judge", help="a KataGo net that must confirm each fault")
    parser.add_argument("--judge-visits", type=int, default=32)
    parser.add_argument("--size", type=int, default=9)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--least", type=float, default=1)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for the games and reviews")
    parser.add_argument("--gnugo-level", type=int, default=1, help="of play; it counts at 10")
    parser.add_argument("--gnugo", default="/usr/games/gnugo")
    parser.add_argument("--kiai", default="build/kiai")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        return measure(options, folder)


if __name__ == "__main__":
    sys.exit(exit_status(main))
