#!/usr/bin/env python3
"""Measure how near each net's raw outputs are to a teacher's, on positions of real games.

No run trains on those positions, so the figures compare students of any shape fairly. The policy's
is the Kullback-Leibler divergence from the teacher's, in nats. The others are mean distances.
Exit status: 0, or 2 if it could not run.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import subprocess
import sys
from pathlib import Path
from statistics import fmean
from typing import Any

import real_games
from compare_raw_nn import Failure, exit_status

LEAST_SHARE = 1e-8  # A printed share of 0 would make the divergence infinite.

Reply = dict[str, Any]


def draw_queries(options: argparse.Namespace) -> str:
    """For `kiai analysis`. Every other game is under Japanese rules."""
    rng = random.Random(options.seed)
    lines = ""
    for number, game in enumerate(real_games.draw_games(options)):
        rules, komi = [("chinese", 7.5), ("japanese", 6.5)][number % 2]
        query: dict[str, Any] = {"id": str(number), "rules": rules, "komi": komi, "maxVisits": 1}
        query |= {"boardXSize": 19, "boardYSize": 19, "moves": [m.split() for m in game.moves]}
        query |= {"analyzeTurns": rng.sample(range(len(game.moves)), options.positions)}
        lines += json.dumps(query | {"includePolicy": True, "includeOwnership": True}) + "\n"
    return lines


def evaluate(kiai: str, net: str, queries: str) -> list[Reply]:
    # With one seed, every net sees a position turned the same way.
    command = [kiai, "analysis", "--net", net, "--seed", "1"]
    done = subprocess.run(command, input=queries, text=True, stdout=subprocess.PIPE, check=True)
    replies: list[Reply] = [json.loads(line) for line in done.stdout.splitlines()]
    for reply in replies:
        if "ownership" not in reply:
            raise Failure(f"{net} gave no ownership: {json.dumps(reply)[:200]}")
    return sorted(replies, key=lambda reply: (reply["id"], reply["turnNumber"]))


def errors(student: Reply, teacher: Reply) -> dict[str, float]:
    shares = zip(student["policy"], teacher["policy"], strict=True)
    owners = zip(student["ownership"], teacher["ownership"], strict=True)
    ours, theirs = student["rootInfo"], teacher["rootInfo"]
    return {
        "policy": sum(b * math.log(b / max(a, LEAST_SHARE)) for a, b in shares if b > 0),
        "win rate": abs(ours["rawWinrate"] - theirs["rawWinrate"]),
        "lead": abs(ours["rawLead"] - theirs["rawLead"]),
        "ownership": fmean(abs(a - b) for a, b in owners),
    }


def measure(options: argparse.Namespace) -> None:
    queries = draw_queries(options)
    labels = evaluate(options.kiai, options.teacher, queries)
    for net in options.nets:
        pairs = zip(evaluate(options.kiai, net, queries), labels, strict=True)
        rows = [errors(*pair) for pair in pairs]
        means = ", ".join(f"{key} {fmean(row[key] for row in rows):.3f}" for key in rows[0])
        print(f"{net}: {means}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher")
    parser.add_argument("nets", nargs="+")
    parser.add_argument("--games", type=Path, default=Path("/usr/share/goban"))
    parser.add_argument("--count", type=int, default=200, help="of games; default: %(default)s")
    parser.add_argument("--positions", type=int, default=5, help="a game; default: %(default)s")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kiai", default="build/kiai")
    measure(parser.parse_args())


if __name__ == "__main__":
    sys.exit(exit_status(main))
