#!/usr/bin/env python3
"""Measure kiai's count against GNU Go's, or against two published sets of test positions.

Exit status: 0 if at least --least of the cases are right, and 1 if not.
"""

from __future__ import annotations

import argparse
import json
import shlex
import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from compare_raw_nn import start
from finished_games import FinishedGame

Cases = Iterator[tuple[str, str]]  # Each one's name, and what was wrong if anything.


def black_lead(result: str) -> float:
    return 0 if result == "0" else float(result[2:]) * (1 if result[0] == "B" else -1)


def check_games(options: argparse.Namespace) -> Cases:
    """The games of finished_games.py on whose dead stones GNU Go and the net agree."""
    lines = [line for path in options.paths for line in path.read_text().splitlines()]
    games = [FinishedGame(**json.loads(line)) for line in lines]
    kept = [game for game in games if game.dead == game.judged_dead]
    slowest = 0.0
    with ExitStack() as stack:
        commands = [shlex.join([options.kiai, "gtp", "--net", net]) for net in options.nets]
        engines = [stack.enter_context(start(command)) for command in commands]
        for game in kept:
            answers = set()
            for engine, net in zip(engines, options.nets):
                # A Leela Zero net plays only on 19x19.
                if not net.startswith("builtin") and game.size != 19:
                    continue
                engine.send(f"kata-set-rules {game.rules}")
                game.set_up(engine)
                began = time.monotonic()
                answers.add(engine.send("final_score"))
                slowest = max(slowest, time.monotonic() - began)
            errors = [abs(black_lead(answer) - black_lead(game.score)) for answer in answers]
            is_right = len(answers) == 1 and errors[0] <= 1
            name = f"game {game.number}, {game.size}x{game.size}, {game.rules}"
            yield name, "" if is_right else f"{' or '.join(answers)} for {game.score}"
    print(f"{len(kept)} of {len(games)} games kept; the slowest count took {slowest:.1f} s")


@contextmanager
def app(kiai: str) -> Iterator[str]:
    command = [kiai, "ui", "--net", "builtin", "--port", "0", "--no-browser"]
    with tempfile.TemporaryDirectory() as library:
        environment = {**os.environ, "XDG_DATA_HOME": library}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as ui:
            assert ui.stdout
            try:
                yield ui.stdout.readline().strip()
            finally:
                ui.terminate()


def call(address: str, name: str, request: dict[str, Any]) -> Any:
    route = address.replace("/?", f"/api/{name}?")
    headers = {"Content-Type": "application/json"}
    body = json.dumps(request).encode()
    with urllib.request.urlopen(urllib.request.Request(route, body, headers)) as reply:
        return json.load(reply)


def count(address: str, rules: str, stones: list[list[int]], **more: Any) -> list[int]:
    """The owner of each point by the app's count, as 1 for Black and -1 for White."""
    colors = [color for row in stones for color in row]
    placed = [{"color": color, "point": point} for point, color in enumerate(colors) if color]
    board = {"width": len(stones[0]), "height": len(stones), "komi": 0, "rules": rules}
    match: dict[str, Any] = {
        "game": {**board, "steps": [{"color": 1, "stones": placed}]},
        "terms": {"human": 1, "level": "1", "net": ""},
        "phase": "counting",
        "hopelessTurns": 0,
    }
    game = {"id": call(address, "match/adopt", {**match, **more})}
    while "count" not in (view := call(address, "match/watch", game)):
        time.sleep(0.01)
    owners: list[int] = view["count"]["owners"]
    return owners


def colors_of(rows: list[str], black: str, white: str) -> list[list[int]]:
    return [[(mark in black) - (mark in white) for mark in row] for row in rows]


def check_goscorer(options: argparse.Namespace) -> Cases:
    """lightvector/goscorer's python/expected_test_output: territory, given the dead stones."""
    with app(options.kiai) as address:
        for path in options.paths:
            lines = path.read_text().split()
            if "SEKI:" not in lines:
                continue
            board = lines[1 : lines.index("TERRITORY:")]
            wanted = "".join(lines[len(board) + 2 : lines.index("SEKI:")])
            if not 2 <= min(len(board), len(board[0])) <= max(len(board), len(board[0])) <= 19:
                continue
            marks = "".join(board)
            dead = [point for point, mark in enumerate(marks) if mark in "bw"]
            owners = count(address, "japanese", colors_of(board, "xb", "ow"), dead=dead)
            territory = colors_of([wanted], "z", "a")[0]
            wrong = sum(a != b for a, b, mark in zip(owners, territory, marks) if mark not in "xo")
            yield path.stem, f"{wrong} points differ" if wrong else ""


def check_autoscore(options: argparse.Namespace) -> Cases:
    """online-go/goban's test/autoscore_test_files: the owner of each point, given the stones."""
    with app(options.kiai) as address:
        for path in options.paths:
            case = json.loads(path.read_text())
            owners = count(address, "chinese", colors_of(case["board"], "bB", "wW"))
            marks = "".join(case["correct_ownership"])
            wanted = colors_of([marks], "B", "W")[0]
            wrong = sum(a != b for a, b, mark in zip(owners, wanted, marks) if mark not in "*s")
            yield path.stem, f"{wrong} points differ" if wrong else ""


def main() -> int:
    checks = {"games": check_games, "goscorer": check_goscorer, "autoscore": check_autoscore}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=checks)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--nets", nargs="+", default=["builtin"], help="each plays in one launch")
    parser.add_argument("--least", type=float, default=0.97)
    parser.add_argument("--kiai", default="build/kiai")
    options = parser.parse_args()
    verdicts = []
    for name, fault in checks[options.kind](options):
        verdicts.append(not fault)
        if fault:
            print(f"{name}: {fault}", flush=True)
    print(f"{sum(verdicts)} of {len(verdicts)} right")
    return 0 if sum(verdicts) >= options.least * len(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
