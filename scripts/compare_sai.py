#!/usr/bin/env python3
"""Compare kiai's raw outputs with SAI's, to the digits that SAI prints.

The test SaiReference leaves a net of each version and head in the build folder. SAI is built for
one board, so {side} in its command stands for the net's:

    scripts/compare_sai.py build/kiai 'sai{side}' build/sai-reference/*.txt

With --store, SAI's outputs on a few positions become that test's sample.
Exit status: 0 if all agree, 1 if not, 2 if the comparison could not run.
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
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from compare_raw_nn import COLUMNS, Engine, Failure, exit_status, start

SAMPLE = Path(__file__).parent.parent / "tests/samples/sai-outputs.json"
SAI_FLAGS = "--gtp -t 1 --noponder -p 1 --nocache --lambda 0.6,0.3 --mu 0.2,0.1"
SAI_RULES = '{"ko":"SIMPLE","scoring":"AREA","suicide":false,"whiteHandicapBonus":"N"}'
SAI_POLICY = re.compile(r"((?:^(?: *\d+)+ *\n)+)pass: *(\d+)", re.MULTILINE)
NAMED_NUMBER = re.compile(r"(alpha|beta|winrate|value): *(-?[\d.]+)")
INTERVAL = re.compile(r"interval: (\[.*\])")

# SAI's last digits. The win rate is in percent, and the policy in thousandths.
STEPS = {"policy": 1, "winrate": 0.1, "alpha": 0.01, "beta": 0.01}
HALF_STEP = 0.52  # With room for the errors of fp32.


@dataclass(frozen=True)
class Position:
    name: str
    komi: float
    moves: str = ""  # In turn. White starts if there is a handicap.
    handicap: int = 0
    symmetry: int = 0


# Chains of every size and number of liberties, a suicide at A1, and a ko just taken at D3.
KO = "A6 A8 B6 B8 C6 C8 D6 D8 E6 A7 F6 G3 G6 G4 H6 H3 H1 F1 B1 F8 B3 C3 C4 D4 C2 D2 A2 E3 D3"
POSITIONS = [
    Position("empty board", 7),
    Position("reverse komi", -6.5, symmetry=3),
    Position("handicap", 0.5, "E4", handicap=3, symmetry=6),
    Position("ko", 5.5, KO, symmetry=5),
    Position("ko retaken before a pass", 9, f"{KO} G8 H8 C3 pass J8", symmetry=2),
]


def set_up(engine: Engine, position: Position) -> None:
    engine.send("clear_board")
    engine.send(f"komi {position.komi}")
    if position.handicap:
        engine.send(f"fixed_handicap {position.handicap}")
    for turn, move in enumerate(position.moves.split(), start=bool(position.handicap)):
        engine.send(f"play {'BW'[turn % 2]} {move}")


def named_numbers(log: str) -> dict[str, Any]:
    return {key.replace("value", "winrate"): float(n) for key, n in NAMED_NUMBER.findall(log)}


def ask_sai(sai: Engine, position: Position) -> dict[str, Any]:
    sai.log.read()
    sai.send(f"heatmap {position.symmetry}")
    log = sai.log.read()
    policy = SAI_POLICY.search(log)
    if not policy:
        raise Failure(f"no heatmap on SAI's stderr, which ends: {log[-200:]}")
    output = named_numbers(log) | {"policy": [int(n) for n in " ".join(policy.groups()).split()]}
    # It comes from an evaluation under a random symmetry, which changes no empty board.
    if (interval := INTERVAL.search(log)) and not position.moves and not position.handicap:
        output["interval"] = json.loads(interval[1])
    return output


def ask_kiai(kiai: Engine, position: Position) -> dict[str, Any]:
    """An illegal move's policy is NaN."""
    raw = kiai.evaluate("kata-raw-nn", position.symmetry)
    kiai.send(f"heatmap {position.symmetry}")
    output = named_numbers(kiai.log.read())
    output["winrate"] *= 100
    return output | {"policy": [1000 * share for share in raw["policy"] + raw["policyPass"]]}


def steps_apart(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, float]:
    """SAI cuts its policy short, and rounds the rest."""
    pairs = zip(ours["policy"], theirs["policy"], strict=True)
    errors = {"policy": max(abs((0 if math.isnan(a) else a) - b - 0.5) for a, b in pairs)}
    for key in (STEPS.keys() - {"policy"}) & (ours.keys() | theirs.keys()):
        errors[key] = abs(ours.get(key, math.inf) - theirs.get(key, math.inf)) / STEPS[key]
    return errors


def random_positions(kiai: Engine, side: int, rng: random.Random) -> Iterator[Position]:
    """A fifth of the positions of endless random games, which `kiai` keeps legal."""
    points = [f"{column}{row}" for row in range(side, 0, -1) for column in COLUMNS[:side]]
    while True:
        position = Position("random", rng.randint(-40, 40) / 2, handicap=rng.choice([0, 0, 2, 5]))
        set_up(kiai, position)
        for turn in range(bool(position.handicap), 2 * len(points)):
            policy = kiai.evaluate("kata-raw-nn", 0)["policy"]
            legal = [point for point, share in zip(points, policy) if not math.isnan(share)]
            # SAI shows no heatmap after two passes.
            passes = not legal or rng.random() < 0.05
            if passes and position.moves.endswith("pass"):
                break
            move = "pass" if passes else rng.choice(legal)
            position = replace(position, moves=f"{position.moves} {move}".lstrip())
            kiai.send(f"play {'BW'[turn % 2]} {move}")
            if rng.random() < 0.2:
                yield replace(position, symmetry=rng.randrange(8))


def compare_net(
    arguments: argparse.Namespace, net: Path, worst: dict[str, float], sample: dict[str, Any]
) -> int:
    """Returns how many positions disagree."""
    info = [arguments.kiai, "net", "info", "--json", str(net)]
    facts = json.loads(subprocess.run(info, check=True, stdout=subprocess.PIPE).stdout)
    side, path = facts["largest_side"], shlex.quote(str(net))
    failed = 0
    outputs = []
    with (
        start(f"{shlex.quote(arguments.kiai)} gtp --backend cpu --net {path}") as kiai,
        start(f"{arguments.sai.format(side=side)} {SAI_FLAGS} -w {path}") as sai,
    ):
        sample["sai"] = sai.send("version")
        kiai.send(f"kata-set-rules {SAI_RULES}")
        rest = random_positions(kiai, side, random.Random(net.name))
        positions = POSITIONS + [next(rest) for _ in range(arguments.positions)]
        for position in positions:
            if not facts["score"]:
                # With a single value head, SAI sets the komi itself.
                position = replace(position, komi=7.5 - position.handicap)
            set_up(kiai, position)
            set_up(sai, position)
            outputs.append(ask_sai(sai, position))
            errors = steps_apart(ask_kiai(kiai, position), outputs[-1])
            worst |= {key: max(error, worst.get(key, 0)) for key, error in errors.items()}
            if max(errors.values()) > HALF_STEP:
                failed += 1
                print(f"FAIL {net.name} {errors}\n  {position}")
    crc32 = zlib.crc32(net.read_bytes())
    sample["nets"][net.name] = {"crc32": crc32, "outputs": outputs[: len(POSITIONS)]}
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kiai", help="the program")
    parser.add_argument("sai", help="SAI's command line, without a net")
    parser.add_argument("nets", type=Path, nargs="+")
    parser.add_argument("--positions", type=int, default=100, help="of random play, for each net")
    parser.add_argument("--store", action="store_true", help=f"write {SAMPLE.name} anew")
    arguments = parser.parse_args()
    worst: dict[str, float] = {}
    sample: dict[str, Any] = {"positions": [asdict(p) for p in POSITIONS], "nets": {}}
    failed = sum(compare_net(arguments, net, worst, sample) for net in sorted(arguments.nets))
    if arguments.store:
        SAMPLE.write_text(json.dumps(sample, separators=(",", ":"), sort_keys=True) + "\n")
    count = len(arguments.nets) * (len(POSITIONS) + arguments.positions)
    errors = ", ".join(f"{key} {error:.3f}" for key, error in sorted(worst.items()))
    print(f"passed {count - failed} of {count}; worst errors, in SAI's last digit: {errors}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(exit_status(main))
