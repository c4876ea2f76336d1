#!/usr/bin/env python3
"""Count the ladders that a net reads rightly from one evaluation, with no search.

Each ladder has run a few steps, and its prey is in atari and to move. Half have a breaker somewhere
on their path. The others have that stone beside the path, or of the hunter's colour. The net is
right if its first choice is to run when the prey escapes, and anything else when it does not.
GNU Go reads each ladder, and one that it reads otherwise than it was built is left out.
Exit status: 0 if at least --least are right, 1 if not, 2 if it could not run.
"""

from __future__ import annotations

import argparse
import math
import random
import shlex
import sys
from dataclasses import dataclass

from compare_raw_nn import COLUMNS, Engine, exit_status, start

SIDE = 19
VERTICES = [f"{column}{row}" for row in range(SIDE, 0, -1) for column in COLUMNS] + ["pass"]

Point = tuple[int, int]


@dataclass
class Ladder:
    prey: str  # A colour.
    moves: list[str]  # Such as "B Q16". The last is the hunter's atari.
    run: str  # The prey's last liberty.

    def set_up(self, engine: Engine) -> None:
        engine.send("clear_board")
        for move in self.moves:
            engine.send(f"play {move}")


def draw_ladder(rng: random.Random, is_broken: bool) -> Ladder:
    """Built to run towards higher x and y, then turned and mirrored at random."""
    prey, hunter = rng.sample("BW", 2)
    x, y = rng.randint(2, 5), rng.randint(2, 5)
    # The prey has the two corners beside the path, so that the game is not decided already.
    stones = [(hunter, (x - 1, y)), (prey, (2, SIDE - 4)), (hunter, (x, y - 1))]
    stones += [(prey, (SIDE - 4, 2)), (hunter, (x + 1, y - 1)), (prey, (x, y))]
    stones.append((hunter, (x, y + 1)))
    dx, dy = 1, 0
    for _ in range(rng.randint(3, 6)):
        x, y = x + dx, y + dy
        stones += [(prey, (x, y)), (hunter, (x + dx, y + dy))]
        dx, dy = dy, dx

    far = rng.randint(3, SIDE - 3 - max(x, y))
    if is_broken:
        other = prey, (x + far, y + far)
    elif rng.random() < 0.5:
        other = hunter, (x + far, y + far)
    else:
        aside = rng.randint(5, min(x, y) + far)
        other = prey, rng.choice([(x + far - aside, y + far), (x + far, y + far - aside)])

    flips_x, flips_y, swaps = (rng.random() < 0.5 for _ in range(3))

    def vertex(point: Point) -> str:
        column, row = point[::-1] if swaps else point
        return COLUMNS[SIDE - 1 - column if flips_x else column] + str(
            SIDE - row if flips_y else row + 1
        )

    moves = [f"{color} {vertex(point)}" for color, point in [other, *stones]]
    return Ladder(prey, moves, vertex((x + dx, y + dy)))


def escapes(gnugo: Engine, ladder: Ladder) -> bool | None:
    """Whether the chase fails once the prey has run. None if two stones fall on one point."""
    if len({move[2:] for move in ladder.moves} | {ladder.run}) <= len(ladder.moves):
        return None
    ladder.set_up(gnugo)
    gnugo.send(f"play {ladder.prey} {ladder.run}")
    return gnugo.send(f"attack {ladder.run}") == "0"


def runs(kiai: Engine, ladder: Ladder, symmetry: int) -> bool:
    ladder.set_up(kiai)
    output = kiai.evaluate("kata-raw-nn", symmetry)
    policy = output["policy"] + output["policyPass"]
    shares = [0 if math.isnan(share) else share for share in policy]
    return VERTICES[shares.index(max(shares))] == ladder.run


def measure(options: argparse.Namespace) -> int:
    rng = random.Random(options.seed)
    each = max(1, options.count // 2)
    total = 0
    with (
        start(shlex.join([options.kiai, "gtp", "--net", options.net])) as kiai,
        start(shlex.join([options.gnugo, "--mode", "gtp"])) as gnugo,
    ):
        for is_broken in (True, False):
            verdicts: list[bool] = []
            while len(verdicts) < each:
                ladder = draw_ladder(rng, is_broken)
                if escapes(gnugo, ladder) == is_broken:
                    verdicts.append(runs(kiai, ladder, rng.randrange(8)) == is_broken)
            kind = "with a breaker" if is_broken else "without one"
            print(f"{kind}: {sum(verdicts)} of {each} right")
            total += sum(verdicts)
    return 0 if total >= options.least * 2 * each else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--net", default="builtin")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--least", type=float, default=0.95)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--gnugo", default="/usr/games/gnugo")
    parser.add_argument("--kiai", default="build/kiai")
    return measure(parser.parse_args())


if __name__ == "__main__":
    sys.exit(exit_status(main))
