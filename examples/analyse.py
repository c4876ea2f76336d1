#!/usr/bin/env python3
"""Searches the last position of a game record through libkiai, and shows its progress."""

import argparse
import ctypes
import os
import sys
from ctypes import POINTER, byref, c_char_p, c_double, c_float, c_int8, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any

MAX_POINTS = PASS = 361


class Position(ctypes.Structure):
    _fields_ = [
        ("width", c_int32),
        ("height", c_int32),
        ("to_move", c_int32),
        ("is_over", c_int32),
        ("komi", c_float),
        ("stones", c_int8 * MAX_POINTS),
    ]


class Evaluation(ctypes.Structure):
    _fields_ = [
        ("win_rate", c_float),
        ("lead", c_float),
        ("policy", c_float * (MAX_POINTS + 1)),
        ("ownership", c_float * MAX_POINTS),
    ]


class Candidate(ctypes.Structure):
    _fields_ = [
        ("visits", c_int64),
        ("win_rate", c_float),
        ("lead", c_float),
        ("length", c_int32),
        ("variation", c_int32 * 16),
    ]


class Report(ctypes.Structure):
    _fields_ = [
        ("visits", c_int64),
        ("seconds", c_double),
        ("best_move", c_int32),
        ("candidate_count", c_int32),
        ("candidates", Candidate * 32),
        ("root", Evaluation),
    ]


Progress = ctypes.CFUNCTYPE(c_int32, POINTER(Report), c_void_p)


def load_library(path: str) -> ctypes.CDLL:
    kiai = ctypes.CDLL(path)
    kiai.kiai_last_error.restype = c_char_p
    kiai.kiai_load_game.argtypes = [c_void_p, c_char_p, ctypes.c_size_t]
    kiai.kiai_search.argtypes = [c_void_p, c_int64, c_double, Progress, c_void_p, POINTER(Report)]
    return kiai


def move_name(move: int, position: Position) -> str:
    row, column = divmod(move, position.width)
    return "pass" if move == PASS else f"{'ABCDEFGHJKLMNOPQRST'[column]}{position.height - row}"


def show_progress(report: Any, _context: object) -> int:
    print(f"{report.contents.visits} visits", file=sys.stderr)
    return 0  # 1 would end the search.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", type=Path)
    parser.add_argument("--net", type=os.fsencode)
    parser.add_argument("--visits", type=int, default=1000)
    parser.add_argument("--library", default="libkiai.dll" if os.name == "nt" else "libkiai.so.1")
    args = parser.parse_args()
    kiai = load_library(args.library)

    def check(status: int) -> None:
        if status != 0:
            sys.exit(kiai.kiai_last_error().decode(errors="replace"))

    engine, position, report = c_void_p(), Position(), Report()
    record = args.game.read_bytes()
    check(kiai.kiai_create(args.net, None, byref(engine)))
    check(kiai.kiai_load_game(engine, record, len(record)))
    check(kiai.kiai_get_position(engine, byref(position)))
    check(kiai.kiai_search(engine, args.visits, 0, Progress(show_progress), None, byref(report)))
    kiai.kiai_destroy(engine)

    for candidate in report.candidates[: min(report.candidate_count, 5)]:
        line = " ".join(move_name(m, position) for m in candidate.variation[: candidate.length])
        print(f"{candidate.win_rate:4.0%} {candidate.lead:+6.1f} {candidate.visits:6}  {line}")


if __name__ == "__main__":
    main()
