"""Matches between nets and GTP engines."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from . import _core
from ._options import Option, Path, Size, choose_seed, settings
from .game import Game
from .net import Net, load_net


@dataclass(frozen=True)
class MatchGame:
    number: int  # From 0. A has Black in the even ones.
    game: Game
    result: str  # As in SGF: "B+2.5".
    outcome: int  # For A: 1, -1, or 0 for a draw.


@dataclass(frozen=True)
class Match:
    """From A's point of view."""

    wins: int
    losses: int
    draws: int
    elo: float
    elo_low: float  # A 95% interval.
    elo_high: float
    seed: int
    games: list[MatchGame] = field(repr=False)

    def __str__(self) -> str:
        return (
            f"{self.wins} won, {self.losses} lost, {self.draws} drawn; "
            f"Elo {self.elo:+.0f} (95%: {self.elo_low:+.0f} to {self.elo_high:+.0f})"
        )


def match(
    a: Net | Path,
    b: Net | Path,
    *,
    games: int = 100,
    size: Size = 9,
    visits: int = 200,
    openings: Net | Path | None = None,
    seed: int | None = None,
    b_options: Mapping[str, Option] | None = None,
    on_game: Callable[[MatchGame], object] | None = None,
    **options: Option,
) -> Match:
    """Plays as `kiai match` does. A player is a net, or "gtp:COMMAND".

    `options` are that command's for the rules, the search, the openings and the device.
    `b_options` are the visits and options of the search in which B differs. `on_game` gets each
    game as it ends, on the caller's thread.
    """
    played: list[MatchGame] = []

    def record(number: int, game: _core.Game, result: str, outcome: float) -> None:
        played.append(MatchGame(number, Game._of(game), result, int(outcome)))
        if on_game:
            on_game(played[-1])

    players = [_player(a), _player(b)]
    if b_options and isinstance(players[1], bytes):
        raise ValueError("b_options change only a net; give an engine its settings in its command")
    seed = choose_seed(seed)
    _core.play_match(
        [*players, _openings(openings)],
        settings({"games": games, "size": size, "visits": visits, **options}),
        settings(b_options or {}),
        seed,
        record,
    )
    wins, losses, draws = (sum(game.outcome == end for game in played) for end in (1, -1, 0))
    played.sort(key=lambda game: game.number)
    return Match(wins, losses, draws, *_core.estimate_elo(wins, losses, draws), seed, played)


def _player(player: Net | Path) -> _core.Net | bytes:
    if isinstance(player, str) and player.startswith("gtp:"):
        return os.fsencode(player.removeprefix("gtp:"))
    return load_net(player)._net


def _openings(source: Net | Path | None) -> _core.Net | bytes:
    if source is None:
        return b""
    if isinstance(source, (str, os.PathLike)) and os.path.isdir(source):
        return os.fsencode(source)
    return load_net(source)._net
