#!/usr/bin/env python3
"""Play GNU Go under Japanese rules, and count the games that kiai ends rightly.

A stronger net reviews each game that both players count alike. kiai passed early if, by that
review, a pass lost 0.7 points. A net's score is too rough to see each single point, so GNU Go
counts the moves on kiai's own ground near the end: one is a fill if it lowers the count, unless the
stronger net would have played it too. A net that is quick enough for whole games raises many false
alarms, so with --second-judge a far stronger one must confirm that each such move loses points.
With --every-game, a game whose counts differ is reviewed too, and is wrong unless the strongest
judge expects kiai's count.
Exit status: 0 if at least --least of those games are right, 1 if not, 2 if it could not run.
"""

from __future__ import annotations

import argparse
import json
import random
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

from check_counting import black_lead
from compare_raw_nn import COLUMNS, exit_status, point_of, start
from finished_games import analyse

KOMI = 6.5
EARLY_PASS_LOSS = 0.7  # A net's figure for one point varies around 1.
OWN_GROUND = 0.5  # The least ownership.


@dataclass
class Game:
    moves: list[str]
    our_count: float  # Black's lead.
    their_count: float


def opening(options: argparse.Namespace, seed: int) -> list[str]:
    """Random moves off the edge. On a small board, the players alone would repeat their games."""
    inner = range(1, options.size - 1)
    points = [f"{COLUMNS[x]}{y + 1}" for x in inner for y in inner]
    return random.Random(seed).sample(points, options.opening_moves)


def play(options: argparse.Namespace, seed: int, color: str, record: Path) -> Game:
    """kiai has `color`."""
    kiai = [options.kiai, "gtp", "--net", options.net, "--visits", str(options.visits)]
    kiai += ["--rules", "japanese", "--resign=false", "--threads", "1", "--seed", str(seed)]
    gnugo = [options.gnugo, "--mode", "gtp", "--japanese-rules", "--never-resign"]
    gnugo += ["--level", str(options.gnugo_level), "--seed", str(seed)]
    with start(shlex.join(kiai)) as ours, start(shlex.join(gnugo)) as theirs:
        for engine in (ours, theirs):
            engine.send(f"boardsize {options.size}")
            engine.send(f"komi {KOMI}")
        moves = opening(options, seed)
        turns = cycle("BW")
        for move, turn in zip(moves, turns):
            for engine in (ours, theirs):
                engine.send(f"play {turn} {move}")
        while moves[-2:] != ["PASS", "PASS"] and len(moves) < 3 * options.size**2:
            turn = next(turns)
            mover, waiter = (ours, theirs) if turn == color else (theirs, ours)
            moves.append(mover.send(f"genmove {turn}").upper())
            waiter.send(f"play {turn} {moves[-1]}")
        record.write_text(ours.send("printsgf"))
        theirs.send("level 10")
        return Game(moves, *(black_lead(engine.send("final_score")) for engine in (ours, theirs)))


def ask(options: argparse.Namespace, net: str, moves: list[str], turns: list[int]) -> list[Any]:
    """That net's analysis after each of these numbers of moves, from Black's side."""
    query: dict[str, Any] = {"id": "", "moves": list(zip(cycle("BW"), moves))}
    query |= {"analyzeTurns": turns, "rules": "japanese", "komi": KOMI}
    query |= {"boardXSize": options.size, "boardYSize": options.size}
    replies = analyse(options.kiai, net, options.judge_visits, [query])
    return sorted(replies, key=lambda reply: int(reply["turnNumber"]))


def miscounts(options: argparse.Namespace, game: Game) -> Iterator[str]:
    if game.our_count == game.their_count:
        return
    before_passes = len(game.moves) - 2
    [reply] = ask(options, options.second_judge or options.judge, game.moves, [before_passes])
    expected = reply["rootInfo"]["scoreLead"]
    if abs(expected - game.our_count) >= 0.5:
        yield f"counted {game.our_count}, GNU Go {game.their_count} and the judge {expected:.1f}"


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
    moves = [turn["last_move"]["move"] for turn in turns[1 : number + 1]]
    before, after = ask(options, options.second_judge, moves, [number - 1, number])
    best = before["moveInfos"][0]
    loss = (best["scoreLead"] - after["rootInfo"]["scoreLead"]) * (1 if number % 2 == 1 else -1)
    return bool(best["move"] != moves[-1] and loss >= EARLY_PASS_LOSS)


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
    verdicts, games = [], []
    for number in range(1, options.count + 1):
        color, record = "BW"[number % 2], folder / f"game-{number:03}.sgf"
        game = play(options, number, color, record)
        games.append(game)
        if game.our_count != game.their_count and not options.every_game:
            print(f"game {number}: the counts differ", flush=True)
            continue
        found = [*faults(options, color, record), *miscounts(options, game)]
        verdicts.append(not found)
        if found:
            print(f"game {number}: {', '.join(found)}", flush=True)
    distinct = len({tuple(game.moves) for game in games})
    alike = sum(game.our_count == game.their_count for game in games)
    print(f"{len(games)} games, {distinct} distinct and {alike} counted alike")
    print(f"{sum(verdicts)} of {len(verdicts)} right")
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
    parser.add_argument("--opening-moves", type=int, default=0, help="drawn at random")
    parser.add_argument("--every-game", action="store_true", help="also if the counts differ")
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
