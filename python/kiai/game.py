"""Positions, rules and game records."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._options import Option, Path, Size, settings

BLACK = 1
WHITE = -1


class Game:
    """A position with its rules and its past.

    A move is a name such as "E5" or "pass", or an index into a policy: y * width + x from the top
    left, and then the pass. The default rules are those of `kiai train`. `parts` are any of `ko`,
    `suicide`, `scoring`, `tax`, `button`, `handicap_bonus` and `friendly_pass`.
    """

    def __init__(
        self, size: Size = 9, rules: str | None = None, komi: float | None = None, **parts: Option
    ) -> None:
        self._game = _core.Game(settings({"size": size, "rules": rules, "komi": komi, **parts}))

    @classmethod
    def _of(cls, core: _core.Game) -> Game:
        game = cls.__new__(cls)
        game._game = core
        return game

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self._game.size()

    @property
    def rules(self) -> str:
        return self._game.rules()

    @property
    def komi(self) -> float:
        return self._game.komi()

    @property
    def to_move(self) -> int:
        """BLACK or WHITE."""
        return self._game.to_move()

    @property
    def is_over(self) -> bool:
        """Whether the last move ended the game. Play may still go on."""
        return self._game.is_over()

    @property
    def board(self) -> NDArray[np.int8]:
        """A copy, as [y, x]: BLACK, WHITE or 0."""
        return self._game.board()

    @property
    def legal(self) -> NDArray[np.bool_]:
        """For each move, whether it may be played now."""
        return self._game.legal()

    @property
    def moves(self) -> list[tuple[int, int]]:
        """The colour and the index of each move so far."""
        return self._game.moves()

    def index(self, name: str) -> int:
        return self._game.parse(name)

    def name(self, move: SupportsIndex) -> str:
        return self._game.name(operator.index(move))

    def play(self, move: SupportsIndex | str) -> None:
        """Plays for the player to move. Raises ValueError if that is illegal."""
        self._game.play(self.index(move) if isinstance(move, str) else operator.index(move))

    def undo(self) -> None:
        if not self._game.undo():
            raise ValueError("there is no move to take back")

    def set_up(self, board: ArrayLike, to_move: int = BLACK) -> None:
        """Replaces the stones. Moves before this cannot be taken back."""
        stones = np.asarray(board)
        if stones.shape != self.size[::-1]:
            raise ValueError(f"the board has the shape {self.size[::-1]}, not {stones.shape}")
        if not np.isin(stones, (BLACK, WHITE, 0)).all():
            raise ValueError("a point is 1 for Black, -1 for White or 0")
        self._game.set_up([int(stone) for stone in stones.flat], to_move)

    def after(self, moves: int) -> Game:
        """A new game, as this one stood after that many moves."""
        return self._of(self._game.after(moves))

    def copy(self) -> Game:
        return self._of(self._game.copy())

    def score(self, remove_dead: bool = True) -> float:
        """Black's lead by the game's rules, once kiai's judge has removed the dead stones.

        Without `remove_dead` every stone lives and area counts, which takes microseconds.
        """
        return self._game.score(remove_dead)

    def sgf(self, black: str = "", white: str = "", result: str = "") -> str:
        return self._game.sgf(black, white, result)

    def __copy__(self) -> Game:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Game:
        return self.copy()

    def __repr__(self) -> str:
        width, height = self.size
        return f"<Game {width}x{height}, {self.rules}, komi {self.komi:g}, {len(self.moves)} moves>"

    def __str__(self) -> str:
        width, height = self.size
        columns = " ".join(self.name(x)[0] for x in range(width))
        rows = (" ".join(".XO"[stone] for stone in row) for row in self.board)
        return "\n".join([f"   {columns}", *(f"{height - y:2} {r}" for y, r in enumerate(rows))])


@dataclass(frozen=True)
class Record:
    game: Game  # The main line.
    properties: dict[str, str]  # Of the root, by SGF's names: "PB", "RE".
    notes: list[str]  # What the file left unsaid, and what was guessed.


def read_records(path: Path, encoding: str = "") -> Iterator[Record]:
    """The games of an SGF, GIB, NGF or UGF file, or those of a run or a folder of chunks."""
    if not os.path.isdir(path) and not os.fspath(path).endswith(".zst"):
        with open(path, "rb") as file:
            content = file.read()
        yield from _records(content, encoding, path)
        return
    for chunk in _core.chunk_files(os.fsencode(path)):
        for text in _core.chunk_as_sgf(chunk):
            yield from _records(text, "", os.fsdecode(chunk))


def _records(content: bytes | str, encoding: str, path: Path) -> Iterator[Record]:
    try:
        file = _core.RecordFile(content, encoding)
        for index in range(file.count()):
            game, properties, notes = file.read(index)
            yield Record(Game._of(game), properties, notes)
    except _core.Error as error:
        raise _core.Error(f"cannot read {os.fspath(path)}: {error}") from None


def core_games(games: object) -> list[_core.Game]:
    """Of one game, or of several."""
    several = list(games) if isinstance(games, Iterable) else [games]
    for game in several:
        if not isinstance(game, Game):
            raise TypeError(f"give a kiai.Game or a list of them, not {type(game).__name__}")
    return [game._game for game in several]
