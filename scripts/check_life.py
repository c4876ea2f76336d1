#!/usr/bin/env python3
"""Count the life-and-death positions whose status `kiai life` gets right.

The positions are the standard eye shapes in the corner, on the side and in the centre, and every
test of a group's status in the named files of GNU Go's `regression` folder. A position is right
only if the answer for each side that it asks about is. GNU Go counts seki as life.
Exit status: 0 if at least --least of each part are right, 1 if not, 2 if it could not run.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from compare_raw_nn import COLUMNS, Failure, exit_status

SIDE = 19
Point = tuple[int, int]

# Each shape's rows from the edge inwards, with O for an attacker's stone, and its status with the
# attacker and with the defender to move.
SHAPES = {
    "one": (".", "dead dead"),
    "two": ("..", "dead dead"),
    "straight three": ("...", "dead alive"),
    "bent three": (".. .#", "dead alive"),
    "square four": (".. ..", "dead dead"),
    "pyramid four": ("... #.#", "dead alive"),
    "straight four": ("....", "alive alive"),
    "bent four": ("... .##", "alive alive"),
    "twisted four": ("..# #..", "alive alive"),
    "straight five": (".....", "alive alive"),
    "bulky five": ("... ..#", "dead alive"),
    "crossed five": ("#.# ... #.#", "dead alive"),
    "rabbity six": ("..# ... #.#", "dead alive"),
    "rectangular six": ("... ...", "alive alive"),
    "two stones in a straight four": (".OO.", "dead dead"),
    "three stones in a straight five": (".OOO.", "seki seki"),
    "three stones in a bent five": ("OO. O## .##", "seki seki"),
}
# Where the corner changes the status, by the number of outside liberties.
IN_THE_CORNER = {
    "bent four": ["ko alive", "ko alive", "alive alive"],
    "rectangular six": ["dead alive", "ko alive", "alive alive"],
    "three stones in a bent five": ["dead dead"] * 3,
}
PLACES = {"corner": (0, 0), "side": (8, 0), "centre": (8, 8)}

LIVES = {"alive", "seki"}
# By who moves first.
DRAGON_STATUSES = {
    "alive": {"attacker": LIVES},
    "dead": {"defender": {"dead"}},
    "critical": {"attacker": {"ko", "dead"}, "defender": LIVES | {"ko"}},
}
OWL_RESULTS = {
    "owl_attack": ("attacker", {"0": LIVES, "1": {"dead"}, "2": {"ko"}, "3": {"ko"}}),
    "owl_defend": ("defender", {"0": {"dead"}, "1": LIVES, "2": {"ko"}, "3": {"ko"}}),
}


@dataclass
class Case:
    name: str
    sgf: str
    stone: str
    statuses: dict[str, set[str]]  # Those that are right, by who moves first.
    key_moves: dict[str, list[str]] = field(default_factory=dict)


def ring_around(points: set[Point]) -> set[Point]:
    near = {(x + dx, y + dy) for x, y in points for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
    return {point for point in near - points if min(point) >= 0}


def sgf_points(points: set[Point]) -> str:
    return "".join(f"[{chr(97 + x)}{chr(97 + y)}]" for x, y in sorted(points))


def shape_case(name: str, place: str, liberties: int, statuses: str) -> Case:
    """A solid black wall around the shape, and two white ones around that."""
    left, top = PLACES[place]
    rows = SHAPES[name][0].split()
    marks = {(left + x, top + y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
    space = {point for point, mark in marks.items() if mark != "#"}
    black = ring_around(space)
    inner = ring_around(space | black)
    white = inner | ring_around(space | black | inner) | {p for p in space if marks[p] == "O"}
    white -= set(sorted(inner)[:liberties])
    x, y = max(black)
    attacked, defended = statuses.split()
    return Case(
        f"{name}, {place}, {liberties} outside liberties",
        f"(;SZ[{SIDE}]AB{sgf_points(black)}AW{sgf_points(white)})",
        f"{COLUMNS[x]}{SIDE - y}",
        {"attacker": {attacked}, "defender": {defended}},
    )


def shape_cases() -> Iterator[Case]:
    for name, (rows, statuses) in SHAPES.items():
        for place in PLACES:
            if place == "corner" and name in IN_THE_CORNER:
                for liberties, special in enumerate(IN_THE_CORNER[name]):
                    yield shape_case(name, place, liberties, special)
            # In the corner, such a shape would cut its own wall.
            elif place != "corner" or not rows.startswith("#"):
                yield shape_case(name, place, 0, statuses)


def main_line(path: Path, before_move: int) -> str:
    """The record's nodes up to that move, without the closing bracket."""
    text = path.read_text(encoding="latin-1")
    kept, moves = "(", 0
    for token in re.finditer(r"([A-Za-z]+)((?:\s*\[(?:\\.|[^]\\])*\])+)|[;)]", text, re.DOTALL):
        moves += token[1] in ("B", "W")
        if token[0] == ")" or moves == before_move:
            break
        if token[1] in (None, "SZ", "AB", "AW", "AE", "B", "W"):
            kept += token[0]
    return kept


def move_node(sgf: str, color: str, vertex: str) -> str:
    size = re.search(r"SZ\[(\d+)", sgf)
    point = COLUMNS.index(vertex[0].upper()), (int(size[1]) if size else SIDE) - int(vertex[1:])
    return f";{color[0].upper()}{sgf_points({point})}"


def gnugo_case(name: str, sgf: str, command: list[str], expected: list[str]) -> Case:
    if command[1] == "dragon_status":
        statuses = DRAGON_STATUSES.get(expected[0])
    else:
        first, results = OWL_RESULTS[command[1]]
        codes = re.findall("[0-3]", expected[0])
        statuses = {first: {status for code in codes for status in results[code]}} if codes else {}
    if not statuses:
        raise Failure(f"{name}: cannot read the expected answer {' '.join(expected)}")
    moves = [re.findall(r"[A-T]\d+", word) for word in expected[1:]]
    return Case(name, sgf + ")", command[2], statuses, dict(zip(statuses, moves)))


def gnugo_cases(path: Path) -> Iterator[Case]:
    sgf = ""
    command: list[str] = []
    for line in path.read_text(encoding="latin-1").splitlines():
        words = line.split() or [""]
        if words[0] == "loadsgf":
            sgf = main_line(path.parent / words[1], int(words[2]) if words[2:] else -1)
        elif words[0] == "play":
            sgf += move_node(sgf, words[1], words[2])
        elif words[0].isdigit():
            command = words
        elif words[0] == "#?" and command[1] in ("dragon_status", *OWL_RESULTS):
            expected = line[line.index("[") + 1 : line.rindex("]")].split()
            yield gnugo_case(f"{path.name} {command[0]}", sgf, command, expected)


def measure(part: str, cases: list[Case], options: argparse.Namespace, file: Path) -> bool:
    right = proven = keys = right_keys = 0
    for case in cases:
        file.write_text(case.sgf)
        is_right = is_proven = True
        for first, statuses in case.statuses.items():
            words = [options.kiai, "life", str(file), "--group", case.stone, "--first", first]
            words += ["--move", str(len(re.findall(r"(?<![A-Z])[BW]\s*\[", case.sgf)))]
            words += ["--seconds", str(options.seconds / len(case.statuses)), "--json"]
            answer = json.loads(subprocess.check_output(words))["answers"][0]
            is_proven &= answer["proven"]
            if answer["status"] not in statuses:
                is_right = False
                guess = "" if answer["proven"] else "probably "
                print(f"  {case.name}, {first} first: {guess}{answer['status']}", flush=True)
            if case.key_moves.get(first):
                keys += 1
                right_keys += any(move in case.key_moves[first] for move in answer["line"][:1])
        right += is_right
        proven += is_proven
    print(f"{part}: {right} of {len(cases)} right, {proven} searched to the end", flush=True)
    if keys:
        print(f"{part}: {right_keys} of {keys} key moves are among those listed", flush=True)
    return bool(right >= options.least * len(cases))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("regression", nargs="?", type=Path, help="that folder of GNU Go's source")
    parser.add_argument("--files", nargs="+", default=["ld_owl.tst"])
    parser.add_argument("--seconds", type=float, default=5, help="for all of a position's answers")
    parser.add_argument("--least", type=float, default=0.9)
    parser.add_argument("--kiai", default="build/kiai")
    options = parser.parse_args()
    parts = {"eye shapes": list(shape_cases())}
    for name in options.files if options.regression else []:
        parts[name] = list(gnugo_cases(options.regression / name))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "problem.sgf")
        passed = [measure(part, cases, options, file) for part, cases in parts.items()]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(exit_status(main))
