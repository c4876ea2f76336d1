"""Stored games as batches of inputs and targets."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from . import _core
from ._options import Floats, Option, Path, Size, choose_seed, settings
from .net import Codec

Array = TypeVar("Array")
Other = TypeVar("Other")


class Loss(NamedTuple):
    """How kiai's own trainer scores a target. docs/extending.md defines each kind."""

    kind: str  # "cross-entropy", "binary-cross-entropy", "huber", "squared-tanh" or "error"
    weight: float
    scale: float
    delta: float
    subject: str  # The target whose error an "error" predicts.


@dataclass(frozen=True)
class Batch(Generic[Array]):
    """Rows on one board, in float32, from the view of the player to move."""

    planes: Array  # [row, plane, y, x]
    globals: Array  # [row, global]
    targets: dict[str, Array]
    known: dict[str, Array]  # For each target, [row]: 0 where the game does not tell it.
    losses: dict[str, Loss]
    codec: Codec

    def map(self, convert: Callable[[Array], Other]) -> Batch[Other]:
        """With each array converted, as by `torch.from_numpy`."""
        return Batch(
            convert(self.planes),
            convert(self.globals),
            {name: convert(array) for name, array in self.targets.items()},
            {name: convert(array) for name, array in self.known.items()},
            self.losses,
            self.codec,
        )


def batches(
    games: Path | Iterable[Path],
    batch_size: int = 256,
    *,
    codec: Codec | str = "kiai-1",
    size: Size | None = None,
    shuffle: int = 100_000,
    augment: bool = True,
    seed: int | None = None,
    **options: Option,
) -> Iterator[Batch[Floats]]:
    """One pass over runs, folders of chunks or chunk files, with the inputs of `codec`.

    Each batch is drawn from among `shuffle` rows; with 0 the rows keep their order. `augment` turns
    each row by a random symmetry. `size` keeps only that board. `options` are `threads`, and those
    of `kiai train` for the targets, such as `search_value_share`.
    """
    known = Codec.of(codec)
    paths = [games] if isinstance(games, (str, os.PathLike)) else list(games)
    files = [file for path in paths for file in _core.chunk_files(os.fsencode(path))]
    chosen = {"batch_size": batch_size, "size": size, "shuffle": shuffle, "augment": augment}
    reader = _core.BatchReader(
        files, known.name, settings({**chosen, **options}), choose_seed(seed)
    )
    return _read(reader, known)


def losses_of(fields: _core._Losses) -> dict[str, Loss]:
    return {name: Loss(*loss) for name, loss in fields.items()}


def _read(reader: _core.BatchReader, codec: Codec) -> Iterator[Batch[Floats]]:
    losses = losses_of(reader.losses())
    rows = reader.next()
    if rows is None:
        raise ValueError(
            f"the games hold no row on this board and under rules that {codec.name} can be told"
        )
    while rows is not None:
        yield Batch(*rows, losses, codec)
        rows = reader.next()
