#!/usr/bin/env python3
"""Compare the raw net outputs of two GTP engines that have loaded the same net.

Positions come from SGF games, or else from random play on small boards under random rules.
Exit status: 0 within tolerance, 1 outside it, 2 if the comparison could not run.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

COLUMNS = "ABCDEFGHJKLMNOPQRST"
RULESETS = [
    "tromp-taylor",
    "new-zealand",
    "chinese",
    "chinese-kgs",
    "aga",
    "aga-button",
    "japanese",
    "korean",
    "stone-scoring",
]

# Absolute, for float32. `heatmap` truncates to whole per mille, so one such step must pass.
TOLERANCES = {
    "kata-raw-nn": {
        "whiteWin": 2e-4,
        "noResult": 2e-4,
        "whiteLead": 5e-3,
        "whiteScoreSelfplay": 5e-3,
        "whiteScoreSelfplaySq": 0.5,
        "varTimeLeft": 5e-3,
        "shorttermWinlossError": 5e-3,
        "shorttermScoreError": 5e-3,
        "policy": 2e-4,
        "policyPass": 2e-4,
        "whiteOwnership": 1e-3,
    },
    "heatmap": {"winrate": 1e-4, "policy": 1.5e-3},
}

HEATMAP = re.compile(r"((?:^(?: *\d+)+ *\n)+)pass: *(\d+)\nwinrate: *(\S+)", re.MULTILINE)
SGF_TOKEN = re.compile(r"[()]|([A-Z]+)\s*((?:\[(?:\\.|[^\\\]])*\]\s*)+)", re.DOTALL)

Output = dict[str, list[float]]  # An illegal move's policy is NaN.


class Failure(Exception):
    """Why the outputs could not be compared."""


def exit_status(work: Callable[[], int | None]) -> int:
    """What `work` returns, with None as 0. If it could not run, 2, and the cause is printed."""
    try:
        return work() or 0
    except (Failure, OSError, subprocess.CalledProcessError) as failure:
        print(failure, file=sys.stderr)
        return 2


def point_of(vertex: str, side: int) -> int:
    """Its place in a list of a square board's points, row by row from the top left."""
    return (side - int(vertex[1:])) * side + COLUMNS.index(vertex[0])


@dataclass
class Engine:
    name: str
    commands: IO[str]
    replies: IO[str]
    log: IO[str]

    def send(self, command: str) -> str:
        with suppress(BrokenPipeError):
            print(command, file=self.commands, flush=True)
        reply = ""
        while not reply.endswith("\n\n"):
            line = self.replies.readline()
            if not line:
                raise Failure(f"{self.name} ended at '{command}': {self.log.read()[-300:]}")
            reply = (reply + line).lstrip()
        if not reply.startswith("="):
            raise Failure(f"{self.name} answered '{command}' with: {reply.strip()[:200]}")
        return reply[1:].strip()

    def evaluate(self, command: str, symmetry: int) -> Output:
        reply = self.send(f"{command} {symmetry}")
        return parse_heatmap(self.log.read()) if command == "heatmap" else parse_raw_nn(reply)


@contextmanager
def start(command_line: str) -> Iterator[Engine]:
    words = shlex.split(command_line)
    with (
        tempfile.NamedTemporaryFile() as stderr,
        open(stderr.name, encoding="utf-8", errors="replace") as log,
        subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, text=True
        ) as process,
    ):
        assert process.stdin and process.stdout
        try:
            yield Engine(words[0], process.stdin, process.stdout, log)
        finally:
            process.kill()


def parse_raw_nn(reply: str) -> Output:
    output: Output = {}
    values: list[float] = []
    for word in reply.split():
        try:
            values.append(float(word))
        except ValueError:
            values = output[word] = []
    return output


def parse_heatmap(log: str) -> Output:
    found = HEATMAP.search(log)
    if not found:
        raise Failure(f"no heatmap on stderr, which ends: {log[-200:]}")
    rows, passing, winrate = found.groups()
    return {
        "winrate": [float(winrate)],
        "policy": [int(n) / 1000 for n in [*rows.split(), passing]],
    }


def distance(ours: list[float], theirs: list[float]) -> float:
    """Missing values, and a move that is legal for only one engine, are infinitely wrong."""
    if not ours or [math.isnan(x) for x in ours] != [math.isnan(x) for x in theirs]:
        return math.inf
    pairs = zip(ours, theirs, strict=True)
    return max((abs(a - b) for a, b in pairs if not math.isnan(a)), default=0)


def describe(errors: dict[str, float]) -> str:
    return ", ".join(f"{key} {error:.6f}" for key, error in errors.items())


@dataclass
class Comparison:
    """Keeps two engines on one position, and tallies how their outputs differ."""

    engine: Engine
    reference: Engine
    command: str
    scale: float
    script: list[str] = field(default_factory=list)
    worst: dict[str, float] = field(default_factory=dict)
    compared: int = 0
    failed: int = 0

    def send(self, command: str) -> None:
        self.script.append(command)
        self.reference.send(command)
        self.engine.send(command)

    def set_up(self, width: int, height: int, komi: float, rules: str, handicap: list[str]) -> None:
        self.script.clear()
        square = width == height
        self.send(f"boardsize {width}" if square else f"rectangular_boardsize {width} {height}")
        self.send("clear_board")
        if self.command != "heatmap":
            self.send(f"kata-set-rules {rules}")
            self.send(f"komi {komi}")
        if handicap:
            self.send(f"set_free_handicap {' '.join(handicap)}")

    def compare(self, symmetry: int) -> Output:
        """Returns the reference's output."""
        ours = self.engine.evaluate(self.command, symmetry)
        theirs = self.reference.evaluate(self.command, symmetry)
        beyond = {}
        for key, limit in TOLERANCES[self.command].items():
            error = distance(ours.get(key, []), theirs.get(key, []))
            self.worst[key] = max(error, self.worst.get(key, 0))
            if error > limit * self.scale:
                beyond[key] = error
        self.compared += 1
        if beyond:
            self.failed += 1
            print(f"FAIL {describe(beyond)}\n  {'; '.join(self.script)}; {self.command} {symmetry}")
        return theirs


@dataclass
class Game:
    side: int = 19
    handicap: list[str] = field(default_factory=list)
    moves: list[str] = field(default_factory=list)  # Such as "B Q16".

    def vertex(self, point: str) -> str:
        if point in ("", "tt"):
            return "pass"
        x, y = (ord(letter) - ord("a") for letter in point)
        return f"{COLUMNS[x]}{self.side - y}"


def read_game(path: Path) -> Game:
    """The main line, as far as it is plain: Black's set-up stones, then alternating moves."""
    game = Game()
    for token in SGF_TOKEN.finditer(path.read_text("latin-1")):
        key, values = token[1], re.findall(r"\[([^\]]*)\]", token[2] or "")
        are_points = all(re.fullmatch("([a-t]{2})?", value) for value in values)
        if key == "SZ":
            if not values[0].isdigit() or int(values[0]) > len(COLUMNS):
                break
            game.side = int(values[0])
        elif are_points and key == "AB" and not game.moves and len(values) > 1:
            game.handicap += map(game.vertex, values)
        elif are_points and key == "BW"[(len(game.moves) + bool(game.handicap)) % 2]:
            game.moves.append(f"{key} {game.vertex(values[0])}")
        elif token[0] == ")" or key in ("B", "W", "AB", "AW", "AE"):
            break
    return game


def read_games(folder: Path) -> list[Game]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".sgf", ".mgt"))
    return [game for game in map(read_game, paths) if game.moves]


def compare_games(comparison: Comparison, folder: Path, count: int, rng: random.Random) -> None:
    games = read_games(folder)
    if comparison.command == "heatmap":
        games = [game for game in games if game.side == 19]
    if not games:
        raise Failure(f"{folder} holds no usable .sgf or .mgt file")
    for game in rng.choices(games, k=count):
        komi = rng.choice([0, 0.5, 5.5, 6.5, 7, 7.5])
        comparison.set_up(game.side, game.side, komi, rng.choice(RULESETS), game.handicap)
        for move in game.moves[: rng.randint(0, len(game.moves))]:
            comparison.send(f"play {move}")
        comparison.compare(rng.randrange(8))


def random_rules(rng: random.Random) -> str:
    if rng.random() < 0.5:
        return rng.choice(RULESETS)
    scoring = rng.choice(["AREA", "TERRITORY"])
    rules = {
        "ko": rng.choice(["SIMPLE", "POSITIONAL", "SITUATIONAL"]),
        "scoring": scoring,
        "tax": rng.choice(["NONE", "SEKI", "ALL"]),
        "suicide": rng.random() < 0.5,
        "hasButton": scoring == "AREA" and rng.random() < 0.3,
        "whiteHandicapBonus": rng.choice(["0", "N", "N-1"]),
        "friendlyPassOk": rng.random() < 0.5,
    }
    return json.dumps(rules, separators=(",", ":"))


def compare_random_game(comparison: Comparison, count: int, rng: random.Random) -> None:
    """Every position of one game, until `count` are compared. The reference knows what is legal."""
    width, height = rng.randint(3, 7), rng.randint(3, 7)
    points = [f"{column}{row}" for row in range(height, 0, -1) for column in COLUMNS[:width]]
    handicap = rng.sample(points, rng.choice([0, 0, 0, 2, 3]))
    comparison.set_up(width, height, rng.randint(-20, 20) / 2, random_rules(rng), handicap)
    pass_rate = rng.choice([0.02, 0.1, 0.3])
    for turn in range(min(3 * len(points), count - comparison.compared)):
        policy = comparison.compare(rng.randrange(8 if width == height else 4))["policy"]
        # Some weight on the net's choice brings about more kos and living groups.
        weights = [0 if math.isnan(share) else share + 0.02 for share in policy]
        passes = not any(weights) or rng.random() < pass_rate
        move = "pass" if passes else rng.choices(points, weights)[0]
        comparison.send(f"play {'BW'[(turn + bool(handicap)) % 2]} {move}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", required=True, metavar="CMD", help="a command line (no shell)")
    parser.add_argument("--reference", required=True, metavar="CMD", help="the engine to match")
    parser.add_argument("--command", choices=TOLERANCES, default="kata-raw-nn")
    parser.add_argument("--games", type=Path, metavar="DIR", help="default: random play")
    parser.add_argument("--positions", type=int, default=500, help="default: 500")
    parser.add_argument("--seed", type=int, default=1, help="default: 1")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every tolerance")
    arguments = parser.parse_args()
    if arguments.command == "heatmap" and not arguments.games:
        parser.error("heatmap does not tell which moves are legal, so it needs --games")
    if arguments.positions < 1:
        parser.error("--positions must be at least 1")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    rng = random.Random(arguments.seed)
    try:
        with start(arguments.engine) as engine, start(arguments.reference) as reference:
            comparison = Comparison(engine, reference, arguments.command, arguments.scale)
            if arguments.games:
                compare_games(comparison, arguments.games, arguments.positions, rng)
            while comparison.compared < arguments.positions:
                compare_random_game(comparison, arguments.positions, rng)
    except (Failure, OSError, ValueError, LookupError) as error:
        print(f"could not compare: {error}", file=sys.stderr)
        return 2
    passed = comparison.compared - comparison.failed
    print(f"passed {passed} of {comparison.compared}; worst errors: {describe(comparison.worst)}")
    return 1 if comparison.failed else 0


if __name__ == "__main__":
    sys.exit(main())
