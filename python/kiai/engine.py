"""Evaluation and search."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, overload

from . import _core
from ._options import Floats, Option, Path, choose_seed, settings
from .game import Game, core_games
from .net import Net, load_net


class Evaluation(NamedTuple):
    """The net's answer, for the player to move. Several games add a first axis."""

    policy: Floats  # [move]: probabilities, and 0 where a move is illegal.
    win_rate: Floats
    lead: Floats  # In points. This and the ownership are 0 from a net without them.
    ownership: Floats  # [y, x]: from -1 to 1.
    outputs: Floats  # The net's raw outputs, flattened and joined.


class Candidate(NamedTuple):
    move: int
    visits: int
    prior: float
    win_rate: float
    lead: float
    variation: list[int]  # It starts with the move.


@dataclass(frozen=True)
class Search:
    """What a search has found, for the player to move."""

    move: int  # The best.
    visits: int
    win_rate: float
    lead: float
    ownership: Floats = field(repr=False)
    candidates: list[Candidate] = field(repr=False)  # Every visited move, best first.


class Engine:
    """A net on a device. Threads may share it.

    The options are those of `kiai gtp` for the device and the search, such as `backend="cpu"`,
    `precision="fp32"`, `threads=1` and `cpuct=1.2`. With a seed and one thread, searches repeat.
    """

    def __init__(
        self, net: Net | Path = "builtin", *, seed: int | None = None, **options: Option
    ) -> None:
        self.net = load_net(net)
        chosen = settings({"seed": choose_seed(seed) + 1, **options})  # The option's 0 draws one.
        self._engine = _core.Engine(self.net._net, [f"{k}={v}" for k, v in chosen.items()])

    @property
    def backend(self) -> str:
        """What runs the net: "cuda", "opencl", "cpu", "reference" or "python"."""
        return self._engine.backend()

    def evaluate(self, games: Game | Iterable[Game]) -> Evaluation:
        """Runs the net with no search. Several games must all be on the same board."""
        arrays = self._engine.evaluate(core_games(games))
        return Evaluation(*(array[0] if isinstance(games, Game) else array for array in arrays))

    @overload
    def search(
        self, games: Game, visits: int | None = None, seconds: float | None = None
    ) -> Search:
        ...

    @overload
    def search(
        self, games: Iterable[Game], visits: int | None = None, seconds: float | None = None
    ) -> list[Search]:
        ...

    def search(
        self, games: Game | Iterable[Game], visits: int | None = None, seconds: float | None = None
    ) -> Search | list[Search]:
        """Searches each game afresh, up to the first of the limits; with none, for 200 visits.

        Several games share the net's batches, which on a GPU is far faster than one at a time.
        """
        if (visits is not None and visits < 1) or (seconds is not None and not seconds > 0):
            raise ValueError("visits and seconds must be positive")
        if visits is None and seconds is None:
            visits = 200
        found = [
            Search(move, count, win_rate, lead, ownership, [Candidate(*each) for each in moves])
            for move, count, win_rate, lead, ownership, moves in self._engine.search(
                core_games(games), visits, seconds
            )
        ]
        return found[0] if isinstance(games, Game) else found
