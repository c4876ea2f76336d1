#!/usr/bin/env python3
"""Store KataGo's raw outputs for tests/backend/katago_reference_test.cc.

That test leaves its net in the build folder. With a KataGo that computes in fp32, such as Eigen:

    scripts/store_katago_outputs.py katago build/katago-reference.bin
"""

from __future__ import annotations

import argparse
import json
import math
import shlex
import tempfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path

from compare_raw_nn import Engine, start

SAMPLE = Path(__file__).parent.parent / "tests/samples/katago-outputs.json"
CONFIG = """
rules = chinese
numSearchThreads = 1
logAllGTPCommunication = false
logSearchInfo = false
"""


@dataclass(frozen=True)
class Position:
    name: str
    width: int
    height: int
    rules: str
    komi: float
    moves: str  # In turn. White starts if there is a handicap.
    handicap: str = ""
    symmetry: int = 0
    optimism: float = 0


LADDER = "B3 C3 C2 G1 D2 H1 C4 D3"
KO = "B3 C3 C4 D4 C2 D2 A1 E3 D3"
TWO_EYES = "B1 E5 B2 E4 A2 F4 C2 G4 D2 F2 D1 G2"
POSITIONS = [
    Position("empty board", 5, 5, "chinese", 7.5, ""),
    Position("ladder", 9, 9, "chinese", 7, LADDER),
    Position("running ladder", 9, 9, "aga", 6.5, f"{LADDER} E3 D4", symmetry=5),
    Position("simple ko", 5, 5, "japanese", 6.5, KO, symmetry=2),
    Position("superko on a rectangle", 6, 4, "tromp-taylor", -3, KO, symmetry=3),
    Position("living group", 7, 5, "new-zealand", 7, TWO_EYES, optimism=1),
    Position("group tax after a pass", 7, 7, "stone-scoring", 0.5, f"{TWO_EYES} pass"),
    Position("button", 4, 4, "aga-button", 7, "B2 C3", optimism=0.5),
    Position("handicap", 13, 13, "chinese-kgs", 0.5, "C10 D10 D11", "D4 K10 K4", symmetry=6),
    Position("ladder across the board", 19, 19, "korean", 6.5, f"{LADDER} E3 D4", symmetry=7),
]


def evaluate(katago: Engine, position: Position) -> dict[str, list[float | None]]:
    """An illegal move's policy is None."""
    katago.send(f"rectangular_boardsize {position.width} {position.height}")
    katago.send("clear_board")
    katago.send(f"kata-set-rules {position.rules}")
    katago.send(f"komi {position.komi}")
    if position.handicap:
        katago.send(f"set_free_handicap {position.handicap}")
    for turn, move in enumerate(position.moves.split(), start=bool(position.handicap)):
        katago.send(f"play {'BW'[turn % 2]} {move}")
    katago.send(f"kata-set-param rootPolicyOptimism {position.optimism}")
    outputs = katago.evaluate("kata-raw-nn", position.symmetry)
    del outputs["symmetry"]
    return {key: [None if math.isnan(x) else x for x in row] for key, row in outputs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("katago", help="the program")
    parser.add_argument("net", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "gtp.cfg"
        config.write_text(CONFIG)
        words = [arguments.katago, "gtp", "-model", str(arguments.net), "-config", str(config)]
        with start(shlex.join(words)) as katago:
            sample = {
                "katago": katago.send("version").partition("+")[0],
                "net_crc32": zlib.crc32(arguments.net.read_bytes()),
                "positions": [asdict(p) | {"outputs": evaluate(katago, p)} for p in POSITIONS],
            }
    SAMPLE.write_text(json.dumps(sample, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
