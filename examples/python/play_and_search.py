#!/usr/bin/env python3
"""Play a game with any net, find its turning point, and see what more search is worth."""

import argparse

import numpy as np

import kiai

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("net", nargs="?", default="builtin")
parser.add_argument("--size", type=int, default=9)
parser.add_argument("--visits", type=int, default=32)
parser.add_argument("--games", type=int, default=10)
args = parser.parse_args()

engine = kiai.Engine(args.net)
game = kiai.Game(args.size, rules="chinese")
while not game.is_over and len(game.moves) < 3 * game.board.size:
    game.play(engine.search(game, args.visits).move)
print(f"{game}\nBlack leads by {game.score():g}, on the back end {engine.backend}.")

# Every position at once, with no search.
positions = [game.after(moves) for moves in range(len(game.moves) + 1)]
win_rates = engine.evaluate(positions).win_rate
blacks = np.where([each.to_move == kiai.BLACK for each in positions], win_rates, 1 - win_rates)
turn = int(np.abs(np.diff(blacks)).argmax())
print(
    f"Move {turn + 1}, {game.name(game.moves[turn][1])}, took Black's chances "
    f"from {blacks[turn]:.0%} to {blacks[turn + 1]:.0%}."
)

result = kiai.match(
    args.net, args.net, games=args.games, size=args.size, visits=args.visits,
    b_options={"visits": 1},
)
print(f"{args.visits} visits against 1: {result}")
